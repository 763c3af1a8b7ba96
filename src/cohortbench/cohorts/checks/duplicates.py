"""Rows that are exact copies, as in a file that was oversampled beforehand."""

import zlib

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.checks.identifiers import renumbered
from cohortbench.cohorts.findings import Findings
from cohortbench.words import counted

FEWEST = 5
SMALLEST_SHARE = 0.01  # of the rows with that outcome
TIMES_CHANCE = 3
LONE = 0.2  # the least share of the copies


def row_codes(x: NDArray[np.float64], *, shuffled: bool = False) -> NDArray[np.int64]:
    """Equal for equal rows, by a 64-bit hash. `shuffled` first shuffles each column on its own."""
    codes = np.zeros(len(x), dtype=np.int64)
    for at, column in enumerate(x.T):
        if shuffled:  # seeded by the values, so that the order of the columns does not matter
            column = np.random.default_rng(zlib.crc32(column.tobytes())).permutation(column)
        codes ^= _hashed(column, at)
    return codes


def _hashed(column: NDArray[np.float64], at: int) -> NDArray[np.int64]:
    bits = np.where(np.isnan(column), np.inf, column).view(np.uint64)
    bits += np.uint64(at * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((32, 0xBF58476D1CE4E5B9), (29, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return (bits ^ bits >> np.uint64(32)).view(np.int64)


def _lone_copies(x: NDArray[np.float64]) -> int:
    """Copies of rows that no other row comes within one column of."""
    codes, first, counts = np.unique(row_codes(x), return_index=True, return_counts=True)
    lone = np.ones(len(codes), dtype=bool)
    for at, column in enumerate(x[first].T):
        _, others, alike = np.unique(codes ^ _hashed(column, at), return_inverse=True, return_counts=True)
        lone &= alike[others] == 1
    return int((counts[lone] - 1).sum())


def _copies(codes: NDArray[np.int64]) -> int:
    return int((np.diff(np.sort(codes)) == 0).sum())


def beyond_chance(x: NDArray[np.float64], y: NDArray[np.int64], codes: NDArray[np.int64]) -> bool:
    """Whether either outcome has far more copies than its columns give when shuffled independently.

    Correlated columns give more than that too. But patients who are alike by chance are of the commonest
    kinds, and have near twins; copies are of anyone.
    """
    for rows in (y == 1, y == 0):
        copies = _copies(codes[rows])
        if copies >= max(FEWEST, SMALLEST_SHARE * rows.sum()):
            chance = _copies(row_codes(x[rows], shuffled=True))
            if copies >= FEWEST + TIMES_CHANCE * chance and _lone_copies(x[rows]) >= max(
                FEWEST, LONE * copies
            ):
                return True
    return False


def group_copies(
    x: NDArray[np.float64], y: NDArray[np.int64], groups: NDArray[np.int64] | None, findings: Findings
) -> NDArray[np.int64] | None:
    """The groups, widened to hold all copies of a row where chance does not explain them."""
    codes = row_codes(x) + y
    # A patient's own rows may well be alike, and stay together already.
    rows = (
        np.unique(codes ^ _hashed(groups.astype(np.float64), -1), return_index=True)[1]
        if groups is not None
        else slice(None)
    )
    if not (copies := _copies(codes[rows])):
        return groups
    found = f"Exact duplicates of an earlier row: {counted(copies, 'row')}."
    if not beyond_chance(x[rows], y[rows], codes[rows]):
        findings.notes.append(f"{found} That suggests no oversampling, so they count as different patients.")
        return groups
    findings.notes.append(
        f"{found} That is far more than chance explains, so copies stay on one side of every split. If the "
        "file was oversampled, use the original: its event rate is the true one."
    )
    return renumbered(codes) if groups is None else _joined(groups, renumbered(codes))


def copies_by_side(
    x: NDArray[np.float64],
    y: NDArray[np.int64],
    stated: NDArray[np.int64] | None,
    found: NDArray[np.int64] | None,
    sides: NDArray[np.int64],
    findings: Findings,
) -> NDArray[np.int64] | None:
    """The groups `found` on all rows, with those of the development rows (side 0) found again on their own.

    `stated` are the groups before any copies were looked for.
    """
    own, alone = sides == 0, Findings("")
    before = None if stated is None else renumbered(stated[own])
    after = group_copies(x[own], y[own], before, alone)
    if after is not before and found is stated:
        findings.notes += [f"Among the development rows: {note}" for note in alone.notes]
    groups = len(x) + (np.arange(len(x)) if found is None else found)
    groups[own] = np.arange(own.sum()) if after is None else after
    placed = groups[sides >= 0]
    return None if after is None and len(np.unique(placed)) == len(placed) else renumbered(groups)


def _joined(groups: NDArray[np.int64], copies: NDArray[np.int64]) -> NDArray[np.int64]:
    """The smallest groups that divide neither a patient nor a set of copies."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(groups)
    links = coo_array((np.ones(rows), (groups, copies + rows)), shape=(2 * rows, 2 * rows))
    return renumbered(connected_components(links, directed=False)[1][groups])

"""Rows that are exact copies, as in a file that was oversampled beforehand."""

import zlib

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.identifiers import renumbered
from cohortbench.words import counted

FEWEST = 5
SMALLEST_SHARE = 0.01  # of the rows with that outcome
TIMES_CHANCE = 3


def row_codes(x: NDArray[np.float64], *, shuffled: bool = False) -> NDArray[np.int64]:
    """Equal for equal rows, by a 64-bit hash. `shuffled` first shuffles each column on its own."""
    codes = np.zeros(len(x), dtype=np.uint64)
    for column in x.T:
        bits = np.where(np.isnan(column), np.inf, column).view(np.uint64)
        if shuffled:  # seeded by the values, so that the order of the columns does not matter
            bits = np.random.default_rng(zlib.crc32(bits.tobytes())).permutation(bits)
        codes ^= bits
        for shift, factor in ((32, 0xBF58476D1CE4E5B9), (29, 0x94D049BB133111EB)):
            codes ^= codes >> np.uint64(shift)
            codes *= np.uint64(factor)
    return codes.view(np.int64)


def _copies(codes: NDArray[np.int64]) -> int:
    return len(codes) - len(np.unique(codes))


def beyond_chance(x: NDArray[np.float64], y: NDArray[np.int64], codes: NDArray[np.int64]) -> bool:
    """Whether either outcome has far more copies than its columns give when shuffled independently."""
    for rows in (y == 1, y == 0):
        copies = _copies(codes[rows])
        if copies >= max(FEWEST, SMALLEST_SHARE * rows.sum()):
            chance = _copies(row_codes(x[rows], shuffled=True))
            if copies >= FEWEST + TIMES_CHANCE * chance:
                return True
    return False


def group_copies(
    x: NDArray[np.float64], y: NDArray[np.int64], groups: NDArray[np.int64] | None, findings: Findings
) -> NDArray[np.int64] | None:
    """The groups, widened to hold all copies of a row where chance does not explain them."""
    codes = row_codes(x) + y
    if not (copies := _copies(codes)):
        return groups
    found = f"Exact duplicates of an earlier row: {counted(copies, 'row')}."
    if not beyond_chance(x, y, codes):
        findings.notes.append(f"{found} That suggests no oversampling, so they count as different patients.")
        return groups
    findings.notes.append(
        f"{found} That is far more than chance explains, so copies stay on one side of every split. If the "
        "file was oversampled, use the original: its event rate is the true one."
    )
    return renumbered(codes) if groups is None else _joined(groups, renumbered(codes))


def _joined(groups: NDArray[np.int64], copies: NDArray[np.int64]) -> NDArray[np.int64]:
    """The smallest groups that divide neither a patient nor a set of copies."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(groups)
    links = coo_array((np.ones(rows), (groups, copies + rows)), shape=(2 * rows, 2 * rows))
    return renumbered(connected_components(links, directed=False)[1][groups])

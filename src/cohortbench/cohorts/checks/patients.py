"""A column that numbers patients, whatever it is called: its rows agree far beyond chance.

Rows with the same age are alike too, but no more than rows a year apart. Rows with the same ID are alike, and
those with the next ID are not. So each column is sorted, and neighbours with one value are compared with
neighbours that have two.

Rows with exactly the same BMI have the same height and weight, and those of one day the same weather. So
fractions and dates count as IDs only if their rows agree in the outcome, which is what makes a leak.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.checks.identifiers import FEWEST
from cohortbench.cohorts.dates import is_date
from cohortbench.cohorts.values import Values

ROWS_COMPARED, COLUMNS_COMPARED = 4000, 60
FEWEST_PAIRS = 10
MOST_ROWS_EACH = 200
VISITS = 20  # rows per value, above which agreeing in predictors alone suggests a hospital, not a patient
HEAP = 4  # rows of a value, or twice the usual number, beyond which it adds no evidence: zeros are no patient
AGREEMENT = 0.5  # the share of a column's differences that must vanish within a value


def find_patient_column(
    candidates: Sequence[Values],
    names: Sequence[str],
    x: Floats,
    nominal: Flags,
    y: Ints,
    groups: Ints | None,
) -> tuple[str, list[str]] | None:
    """Its name, and the predictors in which its rows agree; with "" among them for the outcome."""
    rows = np.arange(len(y)) if groups is None else np.unique(groups, return_index=True)[1]
    candidates = [each for each in candidates if _could_number_patients(each)]
    if not candidates:
        return None
    random = np.random.default_rng(0)
    rows = random.permutation(rows)
    places = np.full(len(y), -1)
    places[rows] = np.arange(len(rows))
    shown = np.linspace(0, x.shape[1] - 1, min(x.shape[1], COLUMNS_COMPARED)).astype(np.int64)
    compared = [*(names[at] for at in shown), ""]

    def table(of: Ints) -> Floats:
        return np.column_stack([x[np.ix_(of, shown)], y[of]])

    anyone = np.abs(np.diff(table(rows[:ROWS_COMPARED]), axis=0))
    # Any difference between two levels is a whole one.
    scale = np.where([*nominal[shown], True], 1e-9, np.maximum(_mean(anyone), 1e-300))
    chance = _mean(np.minimum(anyone / scale, 1))
    tried, found = Counter(each.is_whole for each in candidates), []
    for values in candidates:
        order, keys = _sorted_window(values, places)
        if (steps := np.count_nonzero(np.diff(keys))) < FEWEST_PAIRS:
            continue
        kept = _without_heaps(keys)
        order, same = order[kept], np.diff(keys[kept]) == 0
        if same.sum() < FEWEST_PAIRS:
            continue
        id_like = values.is_whole and not is_date(values)
        if not id_like and not _outcomes_agree(y[order], same):
            continue
        apart = np.minimum(np.abs(np.diff(table(order), axis=0)) / scale, 1)
        z = _agreement(apart, same, chance) * (np.array(compared) != values.name)
        visits = (z > 0).sum() >= 2 and len(keys) - steps <= VISITS * steps
        enough = z[-1] > 0 or visits if id_like else z[-1] >= 4
        if enough and z @ z > 30 + 5 * math.log(tried[values.is_whole]):
            found.append((id_like, z @ z, values.name, [compared[at] for at in np.flatnonzero(z)]))
    return max(found)[2:] if found else None


def _outcomes_agree(y: Ints, same: Flags) -> bool:
    """Beyond the event rate of the rows that share a value: those censored on one day all agree."""
    rate = (y[1:][same].mean() + y[:-1][same].mean()) / 2
    return bool((np.diff(y)[same] != 0).mean() < (1 - AGREEMENT) * 2 * rate * (1 - rate))


def _could_number_patients(values: Values) -> bool:
    filled = len(values) - int(values.blank.sum())
    return max(FEWEST, filled / MOST_ROWS_EACH) <= values.distinct <= filled - FEWEST_PAIRS


def _sorted_window(values: Values, places: Ints) -> tuple[Ints, Floats]:
    """The rows of a run of neighbouring values, in the order of those values, and the values.

    `places` gives the rows a random order, and is -1 for those to ignore.
    """
    keys = np.where(values.blank, np.nan, values.labels.codes) if values.words else values.numbers
    wanted = ~values.blank & (places >= 0)
    if (count := np.count_nonzero(wanted)) > ROWS_COMPARED:
        half, step = ROWS_COMPARED / count / 2, 1 + count // 20_000
        low, high = np.quantile(keys[wanted][::step], [0.5 - half, 0.5 + half])
        wanted &= (keys >= low) & (keys <= high)
    order = np.flatnonzero(wanted)
    order = order[np.argsort(places[order])[: 4 * ROWS_COMPARED]]
    order = order[np.argsort(keys[order], kind="stable")]
    return order, keys[order]


def _without_heaps(keys: Floats) -> Flags:
    """The first few of each run of equal keys."""
    starts = np.flatnonzero(np.diff(keys, prepend=np.nan) != 0)
    counts = np.diff(starts, append=len(keys))
    usual = np.sort(counts)[len(counts) // 2]
    return np.arange(len(keys)) - np.repeat(starts, counts) < max(HEAP, 2 * usual)


def _agreement(apart: Floats, same: Flags, chance: Floats) -> Floats:
    """For each column, by how many standard errors rows of one value are more alike; 0 unless by much."""
    # Neighbours that differ more than any two rows do are a fluke, and no sign of agreement.
    gain = np.minimum(_mean(apart[~same]), 1.2 * chance) - _mean(apart[same])
    pairs = [np.maximum((~np.isnan(apart[side])).sum(axis=0), 1) for side in (same, ~same)]
    spread = np.maximum(_mean(apart**2) - _mean(apart) ** 2, 1e-9)
    z = gain / np.sqrt(spread * (1 / pairs[0] + 1 / pairs[1]))
    return np.where((gain >= AGREEMENT * chance) & (z >= 3) & (np.minimum(*pairs) >= FEWEST_PAIRS), z, 0.0)


def _mean(values: Floats) -> Floats:
    """Down the columns, without blanks; 0 where there is nothing else."""
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)

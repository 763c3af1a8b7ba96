"""The time and memory that cells need, from the size of their cohort."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from cohortbench.config.protocol import Protocol
from cohortbench.errors import UserError
from cohortbench.limits import MAX_TRAINING_ROWS
from cohortbench.plan.cells import Cell
from cohortbench.plan.cohort_specs import CohortSize


def trainings(protocol: Protocol, size: CohortSize) -> list[tuple[int, int]]:
    """How many training sets the validation has of each size, the largest first."""
    by, rows = protocol.validation, size.development_rows
    if protocol.as_published and protocol.as_published.score_on_training_rows:
        return [(1, rows)]
    inside = 1 - 1 / by.folds
    if by.scheme == "folds" and by.folds > 2:
        pairs = by.nested * by.repeats * by.folds * (by.folds - 1) // 2
        return [(by.repeats * by.folds, round(rows * inside)), (pairs, round(rows * (1 - 2 / by.folds)))]
    if by.fixed_test:
        return [(1, rows), (by.nested * by.folds * by.repeats, round(rows * inside))]
    if by.site:
        count, share = size.test_sets, 1 - 1 / size.test_sets
    else:
        count, share = (by.repeats, 1 - by.holdout) if by.holdout else (2 * by.repeats, 0.5)
    return [(count, round(rows * share)), (by.nested * count * by.folds, round(rows * share * inside))]


def refuse_too_many_rows(protocol: Protocol, size: CohortSize) -> None:
    if (rows := sum(count * rows for count, rows in trainings(protocol, size))) > MAX_TRAINING_ROWS:
        raise UserError(
            f"Its training sets hold {rows:,} rows together, and the limit is {MAX_TRAINING_ROWS:,}. Lower "
            "`folds` or `repeats`, or set `nested: false`."
        )


def selecting_seconds(cell: Cell, size: CohortSize) -> float:
    """CPU seconds to prepare and select from every training set, which cells that select alike share."""
    sets = [(1, size.development_rows)] if cell.protocol.selects_once else trainings(cell.protocol, size)
    return sum(
        count * (3e-4 + 3e-8 * rows * size.columns + cell.selector.seconds(rows, size.columns))
        for count, rows in sets
    )


def fitting_seconds(family: Sequence[Cell], size: CohortSize) -> float:
    """CPU seconds to fit cells that differ in resampling alone."""
    first, total = family[0], 0.0
    width = _width(first, size)
    for count, rows in trainings(first.protocol, size):
        limit = min((each.spec.max_rows or math.inf for each in first.classifier.family()), default=math.inf)
        # MetaCost's bags serve every ratio, and each ratio is then fitted once more.
        bags = max(int(cell.resampling.options.get("bags", 0)) for cell in family)
        fits = len(
            {cell.resampling.label if not cell.resampling.can("leaves_rows") else "" for cell in family}
        )
        fit = first.classifier.seconds(rows, width) + 1e-8 * rows * width if rows <= limit else 0.0
        scoring = 3e-4 + 2e-7 * (size.rows - rows)
        total += count * ((fits + bags) * fit + len(family) * scoring)
    return total


def seconds(cells: Iterable[Cell]) -> float:
    """CPU seconds of a batch."""
    total = 0.0
    for _, members in groupby(cells, lambda cell: (cell.cohort_spec, cell.selection_recipe)):
        alike = list(members)
        size = alike[0].cohort_spec.size
        total += selecting_seconds(alike[0], size)
        total += sum(
            fitting_seconds(list(family), size) for _, family in groupby(alike, lambda cell: cell.classifier)
        )
    return total


def memo_bytes(sizes: Iterable[CohortSize]) -> int:
    """A worker's memo: 240 MB, or room for a dozen copies of the largest cohort's development rows."""
    return max([240 << 20, *(12 * 8 * size.development_rows * size.columns for size in sizes)])


def megabytes(cells: Sequence[Cell], workers: int) -> int:
    return 1000


def _width(cell: Cell, size: CohortSize) -> int:
    """The encoded columns that the classifier sees."""
    kept = cell.selector.options.get("k")
    share = min(kept / size.columns, 1.0) if isinstance(kept, int) else 1.0
    return max(round(share * size.encoded_columns), 1)

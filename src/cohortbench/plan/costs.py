"""The time and memory that cells need, from the size of their cohort."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from cohortbench.config.protocol import Protocol
from cohortbench.errors import UserError
from cohortbench.limits import MANY_LEVELS, MAX_TRAINING_ROWS, ROWS_FOR_CODES
from cohortbench.plan.cells import Cell
from cohortbench.plan.cohort_specs import CohortSize
from cohortbench.specs.choices import Choice

JOB_MEGABYTES = 450  # the job's own process, and on a cluster the two Snakemakes that start it
WORKER_MEGABYTES = 150  # Numba and the kernels
SHELF = 120 << 20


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
    selector = cell.selector
    # A search counts its steps in original columns, and each step costs more for the indicators.
    width = size.encoded_columns if selector.spec.encodes else size.columns
    factor = _seen(selector, size) / width
    return sum(
        count * (3e-4 + 3e-8 * rows * size.columns + factor * selector.seconds(rows, width))
        for count, rows in sets
    )


def fitting_seconds(family: Sequence[Cell], size: CohortSize) -> float:
    """CPU seconds to fit cells that differ in resampling alone."""
    first, total = family[0], 0.0
    width = _width(first, size)
    limit = min(each.spec.max_rows or math.inf for each in first.classifier.family())

    def fit(rows: int) -> float:
        return first.classifier.seconds(rows, width) + 1e-8 * rows * width if rows <= limit else 0.0

    # MetaCost's bags serve every ratio, and each ratio is then fitted once more.
    bags = max(int(cell.resampling.options.get("bags", 0)) for cell in family)
    distinct = {"" if cell.resampling.can("leaves_rows") else cell.resampling.label: cell for cell in family}
    for count, rows in trainings(first.protocol, size):
        fits = bags * fit(rows) + sum(fit(round(rows * _growth(cell, size))) for cell in distinct.values())
        total += count * (fits + 3e-4 * len(family))
    return total + len(family) * _scored_rows(first.protocol, size) * (3e-7 + 1e-8 * width)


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


def memo_bytes(sizes: Iterable[CohortSize]) -> tuple[int, int]:
    """A worker's room for small results and for large ones, such as the stages of one training set."""
    return SHELF, max([SHELF, *(4 * 8 * size.development_rows * size.columns for size in sizes)])


def megabytes(cells: Sequence[Cell], workers: int) -> int:
    """What the job of a batch may need at its peak."""
    sizes = {cell.cohort_spec.key: cell.cohort_spec.size for cell in cells}.values()
    held = sum(8 * size.rows * (size.columns + 4) for size in sizes)
    scored = 0.0
    for spec, protocol in {(cell.cohort_spec, cell.protocol) for cell in cells}:
        held += 8 * sum(count * rows for count, rows in trainings(protocol, spec.size))
        scored = max(scored, _scored_rows(protocol, spec.size))
    # Cells that differ in resampling alone are under way together, and workers may be some families apart.
    under_way = min(len(cells), 3 * len({cell.resampling for cell in cells}))
    working = sum(memo_bytes(sizes)) + max(map(_working_bytes, cells))
    return math.ceil(
        JOB_MEGABYTES
        + workers * WORKER_MEGABYTES
        + (held + scored * (8 * under_way + 60) + workers * working) / 1e6
    )


def affordable_workers(cells: Sequence[Cell], wanted: int, machine_bytes: int) -> int:
    """Fewer than the cores, where the cohort is too large for each to work on copies of it."""
    one, two = megabytes(cells, 1), megabytes(cells, 2)
    return max(min(wanted, 1 + int((machine_bytes / 1e6 - one) // (two - one))), 1)


def _working_bytes(cell: Cell) -> float:
    """Of the cell's largest fit. Measured: a stage holds up to 3.3 copies of what it is given."""
    size = cell.cohort_spec.size
    rows = trainings(cell.protocol, size)[0][1]
    fitted = rows * max(_growth(cell, size), 1.0)
    steps = [(cell.selector, rows, _seen(cell.selector, size)), (cell.classifier, fitted, _width(cell, size))]
    tested = (size.rows - rows) * _width(cell, size)
    return 8 * (2 * rows + fitted) * size.columns + max(
        8 * (3.5 * max(count * width, tested) + 3 * min(count, width) ** 2)
        + max(each.spec.memory(round(count), width, each.options) for each in method.family())
        for method, count, width in steps
    )


def _scored_rows(protocol: Protocol, size: CohortSize) -> float:
    """The predictions that one cell keeps: each outer training set is scored again in its inner folds."""
    by, (count, rows) = protocol.validation, trainings(protocol, size)[0]
    inner = by.nested * rows * (by.repeats * size.test_sets if by.fixed_test else count)
    return inner + count * (size.rows - rows)


def _growth(cell: Cell, size: CohortSize) -> float:
    """Rows after resampling for each row before."""
    return cell.resampling.spec.growth(size.rarer_share)


def _seen(method: Choice, size: CohortSize) -> int:
    if not method.encodes:
        return size.columns
    tall = size.development_rows >= 2 * max(ROWS_FOR_CODES, 2 * size.encoded_columns)  # in every training set
    coded = tall and size.most_levels > MANY_LEVELS and all(each.can("codes") for each in method.family())
    return size.encoded_columns - (size.most_levels - MANY_LEVELS // 2) * coded


def _width(cell: Cell, size: CohortSize) -> int:
    """The columns that the classifier sees. A selector may well keep those with the most levels."""
    kept = cell.selector.options.get("k")
    kept = min(kept, size.columns) if isinstance(kept, int) else size.columns
    indicators = 0 if cell.selector.can("projects") else _seen(cell.classifier, size) - size.columns
    return kept + min(indicators, kept * size.most_levels)

"""Packing cells into jobs. A job costs seconds to start and a cell often milliseconds."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from cohortbench.plan.cells import Cell
from cohortbench.plan.files import digest

# CPU seconds in a batch: minutes on a cluster job's two cores, and start-up is small change even on 64.
BATCH_SECONDS = 1200.0
SECONDS_PER_FIT = 5e-4  # splitting, scoring and bookkeeping


@dataclass(frozen=True, eq=False)
class Batch:
    cells: tuple[Cell, ...]
    seconds: float  # rough CPU time

    @cached_property
    def key(self) -> str:
        return digest([cell.file for cell in self.cells])

    def megabytes(self, threads: int) -> int:
        """Memory to ask a scheduler for: the libraries, and for each worker its memo and its largest fit."""
        cohorts = {cell.sample.key: 8e-6 * _rows(cell) * cell.sample.source.columns for cell in self.cells}
        fitting = max(_fit_megabytes(cell) for cell in self.cells)
        worker = memo_megabytes(max(cohorts.values())) + 6 * max(cohorts.values()) + fitting
        return round(600 + sum(cohorts.values()) + threads * worker)

    def minutes(self, threads: int) -> int:
        """Time to ask a scheduler for, with room for a slow node. A job that runs out loses no cell."""
        return math.ceil(10 + 3 * self.seconds / 60 / threads)


def memo_megabytes(cohort: float) -> float:
    """A worker's memo: 240 MB, or room for a dozen copies of a cohort of so many megabytes."""
    return max(240, 12 * cohort)


def _rows(cell: Cell) -> int:
    return sum(source.rows for source in cell.sample.sources)


def _fit_megabytes(cell: Cell) -> float:
    methods = [each for choice in cell.choices for each in choice.family()]
    # A tree has a node for every few rows, and a method with a row limit holds pairs of rows.
    trees = 1e-5 * _rows(cell) * sum(each.options.get("trees", 0) for each in methods if not each.is_own)
    pairs = min(8e-6 * _rows(cell) ** 2, 500) * any(each.spec.max_rows for each in methods)
    return float(100 + trees + pairs + 1000 * any(each.spec.extra or each.is_own for each in methods))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pack(cells: Iterable[Cell], cells_per_job: int | None) -> tuple[Batch, ...]:
    """Batches that depend on the config alone. Cells that share stages stay together where they can."""
    by_selection: dict[tuple[str, str], dict[str, Cell]] = {}
    for cell in cells:
        by_selection.setdefault((cell.dataset, cell.selection_key), {}).setdefault(cell.file, cell)
    units = [unit for group in by_selection.values() for unit in _units(list(group.values()))]
    if cells_per_job:
        each = [(cell, unit.seconds / len(unit.cells)) for unit in units for cell in unit.cells]
        runs = (each[start : start + cells_per_job] for start in range(0, len(each), cells_per_job))
        return tuple(Batch(tuple(cell for cell, _ in run), sum(cost for _, cost in run)) for run in runs)
    batches, members, seconds = [], list[Cell](), 0.0
    for unit in units:
        if members and seconds + unit.seconds > BATCH_SECONDS:
            batches.append(Batch(tuple(members), seconds))
            members, seconds = [], 0.0
        members += unit.cells
        seconds += unit.seconds
    return (*batches, Batch(tuple(members), seconds))


def _units(cells: list[Cell]) -> Iterator[Batch]:
    """The cells of one selection, whole; or by classifier, where fitting costs far more than selecting."""
    source, count = cells[0].sample.source, _trainings(cells[0])
    rows, columns = source.rows, source.columns
    selecting = cells[0].selector.seconds(rows, columns) * (1 if cells[0].protocol.selects_once else count)
    families = []
    for classifier, members in groupby(cells, key=lambda cell: cell.classifier):
        family = tuple(members)
        # MetaCost's bags serve every ratio, and each ratio is then fitted once more.
        bags = max(int(cell.resampling.options.get("bags", 0)) for cell in family)
        fitting = (len(family) + bags) * (classifier.seconds(rows, columns) + SECONDS_PER_FIT)
        families.append(Batch(family, count * fitting))
    fitting = sum(family.seconds for family in families)
    if fitting < max(BATCH_SECONDS, 2 * selecting):
        yield Batch(tuple(cells), selecting + fitting)
    else:
        yield from (Batch(family.cells, family.seconds + selecting / len(families)) for family in families)


def _trainings(cell: Cell) -> int:
    """About how many training sets the cell's validation has."""
    by = cell.protocol.validation
    if by.scheme == "folds":
        return by.repeats * (by.folds + by.nested * by.folds * (by.folds - 1) // 2)
    if by.fixed_test:
        return 1 + by.nested * by.folds * by.repeats
    return (by.repeats if by.holdout else 5) * (1 + by.nested * by.folds)

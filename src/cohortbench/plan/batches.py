"""Packing cells into jobs. A job costs seconds to start and a cell often milliseconds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from cohortbench.digests import digest
from cohortbench.plan.cells import Cell
from cohortbench.plan.costs import fitting_seconds, selecting_seconds

# CPU seconds in a batch: minutes on a cluster job's two cores, and start-up is small change even on 64.
BATCH_SECONDS = 1200.0


@dataclass(frozen=True, eq=False)
class Batch:
    cells: tuple[Cell, ...]

    @cached_property
    def key(self) -> str:
        return digest([cell.identity for cell in self.cells])


def pack(cells: Iterable[Cell], cells_per_job: int | None) -> tuple[Batch, ...]:
    """Batches that depend on the config alone. Cells that share stages stay together where they can."""
    by_selection: dict[tuple[str, str, str], dict[str, Cell]] = {}
    for cell in cells:
        alike = cell.dataset, cell.cohort_spec.fit_key, cell.selection_recipe
        by_selection.setdefault(alike, {}).setdefault(cell.identity, cell)
    groups = [list(group.values()) for group in by_selection.values()]
    if cells_per_job:
        each = [cell for group in groups for cell in group]
        return tuple(Batch(tuple(each[at : at + cells_per_job])) for at in range(0, len(each), cells_per_job))
    batches, members, total = [], list[Cell](), 0.0
    for unit, seconds in (unit for group in groups for unit in _units(group)):
        if members and total + seconds > BATCH_SECONDS:
            batches.append(Batch(tuple(members)))
            members, total = [], 0.0
        members += unit
        total += seconds
    return (*batches, Batch(tuple(members)))


def _units(cells: list[Cell]) -> Iterator[tuple[list[Cell], float]]:
    """The cells of one selection, whole; or by classifier, where fitting costs far more than selecting."""
    size = cells[0].cohort_spec.rough_size
    selecting = selecting_seconds(cells[0], size)
    families = [list(members) for _, members in groupby(cells, key=lambda cell: cell.classifier)]
    fitting = [fitting_seconds(family, size) for family in families]
    if sum(fitting) < max(BATCH_SECONDS, 2 * selecting):
        yield cells, selecting + sum(fitting)
    else:
        yield from zip(families, (each + selecting / len(families) for each in fitting), strict=True)

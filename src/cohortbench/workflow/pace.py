"""How far a run has come. Cells count by their expected cost, as a search can take a thousand times a fit."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from cohortbench.plan import costs
from cohortbench.plan.cells import Cell
from cohortbench.store.layout import CELLS
from cohortbench.words import counted
from cohortbench.workflow.run import Run
from cohortbench.workflow.screens import Progress, duration

JOB_SECONDS = 1.0  # any job's start, and about half of a report
LEAST_SECONDS, LEAST_SHARE = 3.0, 0.02  # before which the pace is mostly that of starting


class Pace:
    """Of the jobs that are due, by their receipts. Their cohorts must have been checked."""

    def __init__(self, run: Run, due: Collection[str]) -> None:
        self._waiting = {job: {job: JOB_SECONDS} for job in due}  # by job, then by cell
        for key, job in run.batches.items():
            if job in due:
                cells = [each for each in run.plan.batches[key].cells if run.forced or not each.path.exists()]
                self._waiting[job] |= _seconds(cells)
        self._fitting = {*run.batches.values(), *run.every_model}
        self._statuses: dict[str, str] = {}  # of the grids' cells, by file
        self._cells_left = sum(map(_in_grid, (file for job in self._waiting.values() for file in job)))
        self._done, self._start = 0.0, time.monotonic()

    def cell_done(self, job: str, file: str, status: str) -> None:
        """A cell that was not expected had failed before, or was damaged."""
        waiting = self._waiting.get(job, {})
        if _in_grid(file):
            self._statuses[file] = status
            self._cells_left -= file in waiting
        self._done += waiting.pop(file, 0.0)

    def job_done(self, job: str) -> None:
        waiting = self._waiting.pop(job, {})
        self._cells_left -= sum(map(_in_grid, waiting))
        self._done += waiting.get(job, 0.0)

    @property
    def progress(self) -> Progress:
        left, elapsed = sum(sum(each.values()) for each in self._waiting.values()), self._elapsed
        share = self._done / (self._done + left) if left else 1.0
        if self._cells_left:
            doing = f"{len(self._statuses):,} of {counted(len(self._statuses) + self._cells_left, 'cell')}"
        else:
            doing = "Fitting models" if self._fitting & self._waiting.keys() else "Writing the results"
        known = elapsed > LEAST_SECONDS and share > LEAST_SHARE
        return Progress(doing, share, elapsed * (1 - share) / share if known else None)

    @property
    def tally(self) -> str:
        """Empty if no cell was due."""
        statuses = Counter(self._statuses.values())
        done, due = statuses.total(), statuses.total() + self._cells_left
        others = "".join(f", {statuses[each]:,} {each}" for each in ("skipped", "failed") if statuses[each])
        return f"{done:,} of {counted(due, 'cell')} computed in {duration(self._elapsed)}{others}." * (
            due > 0
        )

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._start


def _in_grid(file: str) -> bool:
    return file.startswith(f"{CELLS}/")


def _seconds(cells: Sequence[Cell]) -> Iterator[tuple[str, float]]:
    """The first family of cells that select alike waits for the selection."""
    for _, alike in groupby(cells, lambda cell: (cell.cohort_spec, cell.selection_recipe)):
        for at, (_, members) in enumerate(groupby(alike, lambda cell: cell.classifier)):
            family = list(members)
            size = family[0].cohort_spec.size
            seconds = costs.fitting_seconds(family, size) + (
                not at and costs.selecting_seconds(family[0], size)
            )
            yield from ((cell.file, seconds / len(family)) for cell in family)

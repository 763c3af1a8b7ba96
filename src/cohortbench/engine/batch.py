"""Computing a batch of cells, and writing each as soon as it is done."""

import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any

from cohortbench.cohorts.snapshot import read_snapshot
from cohortbench.engine.fitting import fit_training
from cohortbench.engine.pipeline import Pipeline, SplitCohort
from cohortbench.engine.queues import Task
from cohortbench.engine.scoring import MeasuredOutput, Stop, measure_again, write_fitted, write_stopped
from cohortbench.engine.selections import StoredSelections
from cohortbench.engine.workers import Lost, run_tasks
from cohortbench.methods.base import Skip
from cohortbench.methods.sharing import Memo, note, sharing
from cohortbench.plan.cells import Cell
from cohortbench.plan.costs import memo_bytes
from cohortbench.store.records import Record, Status


@dataclass
class _Progress:
    """A cell under way. It stops for the reason of its first training set that has one, on any core count."""

    cell: Cell
    split_cohort: SplitCohort
    pipeline: Pipeline
    due: set[int]
    outputs: dict[int, MeasuredOutput] = field(default_factory=dict)
    stop: Stop | None = None

    def add(self, training: int, result: MeasuredOutput | Stop | Lost) -> None:
        self.due.remove(training)
        if isinstance(result, MeasuredOutput):
            self.outputs[training] = result
        elif isinstance(result, Lost):
            self.stop, self.due = Stop("failed", str(result)), set()
        else:
            self.stop, self.due = result, {each for each in self.due if each < training}

    def write(self) -> Status:
        outputs, self.outputs = self.outputs, {}
        if self.stop:
            write_stopped(self.cell, self.stop)
            return self.stop.status
        write_fitted(self.cell, self.split_cohort, self.pipeline, outputs)
        return "ok"


def compute_cells(
    cells: Sequence[Cell], workers: int, time_limit: float | None = None, since: int = 0
) -> Iterator[tuple[Cell, Status]]:
    """Yields each cell once its files are written. Stored selections older than `since` are made again."""
    split_cohort_of = _split_cohorts()
    started = []
    for cell in cells:
        try:
            pipeline = Pipeline.of(cell.choices, cell.protocol, StoredSelections.of(cell, since))
            _import_libraries(cell)
        except Exception as error:
            write_stopped(cell, stop := _stop(error))
            yield cell, stop.status
        else:
            split_cohort = split_cohort_of(cell)
            started.append(
                _Progress(cell, split_cohort, pipeline, set(range(len(split_cohort.splits.trainings))))
            )
    memo = Memo(*memo_bytes(cell.cohort_spec.checked.size for cell in cells))

    def work(at: int, training: int) -> MeasuredOutput | Stop:
        each = started[at]
        try:
            with sharing(memo), warnings.catch_warnings():
                warnings.showwarning = _note_warning
                output = fit_training(each.split_cohort, training, each.pipeline)
            return MeasuredOutput.of(each.split_cohort, training, each.pipeline, output)
        except Exception as error:
            return _stop(error)

    def wanted(at: int, training: int) -> bool:
        return training in started[at].due

    for at, training, result in run_tasks(tasks_of(started), work, wanted, workers, time_limit):
        if wanted(at, training):
            started[at].add(training, result)
            if not started[at].due:
                yield started[at].cell, started[at].write()


def measure_cells(records: Mapping[Cell, Record]) -> None:
    """Bring the metrics of finished cells up to date, without a fit."""
    split_cohort_of = _split_cohorts()
    for cell, record in records.items():
        measure_again(cell, record, split_cohort_of(cell))


def tasks_of(started: Sequence[_Progress]) -> list[Task]:
    """Cells outermost, so that they finish one after another."""
    tasks, seen = [], set[tuple[str, str]]()
    for _, members in groupby(range(len(started)), lambda at: _family(started[at])):
        family = tuple(members)
        choices = (choice for at in family for choice in started[at].cell.choices)
        methods = {(each.axis, each.name) for choice in choices for each in choice.family()}
        new, seen = not methods <= seen, seen | methods
        tasks += [Task(family, training, new) for training in sorted(started[family[0]].due)]
    return tasks


def _family(each: _Progress) -> object:
    return each.split_cohort, each.cell.selection_recipe, each.cell.classifier


def _split_cohorts() -> Callable[[Cell], SplitCohort]:
    cohorts, split_cohorts = {}, {}

    def split_cohort_of(cell: Cell) -> SplitCohort:
        key = cell.cohort_spec.key
        if key not in cohorts:
            cohorts[key] = read_snapshot(cell.cohort_spec)
        if (key, cell.protocol) not in split_cohorts:
            split_cohorts[key, cell.protocol] = SplitCohort(cohorts[key], cell.protocol)
        return split_cohorts[key, cell.protocol]

    return split_cohort_of


def _import_libraries(cell: Cell) -> None:
    """Those that a user's class will need, once, before forking."""
    for choice in cell.choices:
        for each in choice.family():
            for module in each.spec.imports if each.is_own else ():
                import_module(module)


def _stop(error: Exception) -> Stop:
    if isinstance(error, Skip):
        return Stop("skipped", str(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Stop(
        "failed",
        f"{type(error).__name__}: {_first_line(error)} ({Path(place.filename).name}, line {place.lineno})",
    )


def _note_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    note(f"{category.__name__}: {_first_line(message)}")


def _first_line(message: object) -> str:
    """Libraries print the offending array on later lines, and patients' values must not reach a report."""
    return str(message).strip().partition("\n")[0][:300]

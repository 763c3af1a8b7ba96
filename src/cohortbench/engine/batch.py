"""Computing a batch of cells, and writing each as soon as it is done."""

import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any

from cohortbench.cohorts.snapshot import from_bytes
from cohortbench.engine.pipeline import Pipeline, Setting, memo_for
from cohortbench.engine.queues import Task
from cohortbench.engine.scoring import Piece, Stop, score_piece, write_scored, write_stopped
from cohortbench.engine.selections import StoredSelections
from cohortbench.engine.store import Status
from cohortbench.engine.workers import Lost, run_tasks
from cohortbench.methods.base import Skip
from cohortbench.methods.sharing import note, sharing
from cohortbench.plan.cells import Cell
from cohortbench.plan.plan import Plan


@dataclass
class _Progress:
    """A cell under way. It stops for the reason of its first training set that has one, on any core count."""

    cell: Cell
    setting: Setting
    pipeline: Pipeline
    due: set[int]
    pieces: dict[int, Piece] = field(default_factory=dict)
    stop: Stop | None = None

    def add(self, training: int, result: Piece | Stop | Lost) -> None:
        self.due.remove(training)
        if isinstance(result, Piece):
            self.pieces[training] = result
        elif isinstance(result, Lost):
            self.stop, self.due = Stop("failed", str(result)), set()
        else:
            self.stop, self.due = result, {each for each in self.due if each < training}

    def write(self, results: Path) -> Status:
        pieces, self.pieces = self.pieces, {}
        if self.stop:
            write_stopped(results, self.cell, self.stop)
            return self.stop.status
        write_scored(results, self.cell, self.setting, self.pipeline, pieces)
        return "ok"


def compute_cells(
    plan: Plan, cells: Sequence[Cell], workers: int, since: int = 0
) -> Iterator[tuple[Cell, Status]]:
    """Yields each cell once its files are written. Stored selections older than `since` are made again."""
    setting_of = _settings(plan)
    started = []
    for cell in cells:
        try:
            pipeline = Pipeline.of(cell, StoredSelections.of(cell, plan.results, since))
            _import_libraries(cell)
        except Exception as error:
            write_stopped(plan.results, cell, stop := _stop(error))
            yield cell, stop.status
        else:
            setting = setting_of(cell)
            started.append(_Progress(cell, setting, pipeline, set(range(len(setting.splits.trainings)))))
    memo = memo_for(each.setting.cohort for each in started)

    def work(at: int, training: int) -> Piece | Stop:
        each = started[at]
        try:
            with sharing(memo), warnings.catch_warnings():
                warnings.showwarning = _note_warning
                return score_piece(each.setting, training, each.cell, each.pipeline)
        except Exception as error:
            return _stop(error)

    def wanted(at: int, training: int) -> bool:
        return training in started[at].due

    for at, training, result in run_tasks(tasks_of(started), work, wanted, workers, plan.config.time_limit):
        if wanted(at, training):
            started[at].add(training, result)
            if not started[at].due:
                yield started[at].cell, started[at].write(plan.results)


def tasks_of(started: Sequence[_Progress]) -> list[Task]:
    """Cells outermost, so that they finish one after another."""
    tasks = []
    for _, members in groupby(range(len(started)), lambda at: _family(started[at])):
        family = tuple(members)
        tasks += [Task(family, training) for training in sorted(started[family[0]].due)]
    return tasks


def _family(each: _Progress) -> object:
    return each.setting, each.cell.selection_key, each.cell.classifier


def _settings(plan: Plan) -> Callable[[Cell], Setting]:
    cohorts, settings = {}, {}

    def setting_of(cell: Cell) -> Setting:
        key = cell.sample.key
        if key not in cohorts:
            cohorts[key] = from_bytes(plan.snapshot(cell.sample).read_bytes())
        if (key, cell.protocol) not in settings:
            settings[key, cell.protocol] = Setting(cohorts[key], cell.protocol)
        return settings[key, cell.protocol]

    return setting_of


def _import_libraries(cell: Cell) -> None:
    """Once, before forking. An extra's library may start threads, so each worker imports that itself."""
    for choice in cell.choices:
        for each in choice.family():
            for module in () if each.spec.extra else each.spec.imports:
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

"""What needs a study's plan again: its recommended model's predictions, and fitting a model."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from threadpoolctl import threadpool_limits

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.choosing import Standings
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.model import judge_model
from cohortbench.analysis.results import Comparison, read_comparisons
from cohortbench.cohorts.snapshot import read_snapshot
from cohortbench.commands.saving import named_model, recommended_model, winning_model
from cohortbench.errors import UserError
from cohortbench.interface.predictions import Tested, of_cell
from cohortbench.models.model_file import SavedModel
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.plan import load_plan
from cohortbench.plan.studies import Study


@dataclass(frozen=True, eq=False)
class Replanned:
    study: Study
    cohort_spec: CohortSpec
    base: Path

    @classmethod
    def of(cls, config: Path | None, results: Path, name: str, dataset: str, files: Sequence[str]) -> Self:
        """`files` are the cells that were scored, which the config must still lead to."""
        if config is None:
            raise UserError(f"'{name}' was run by an earlier version of cohortbench. Run its config again.")
        if not config.is_file():
            raise UserError(f"This needs the config of '{name}', which was {config.resolve()}. Run it again.")
        plan = load_plan(config.resolve(), {"results": str(results)})
        study = plan.studies.get(name)
        if study is None or [cell.file for cell in study.cells] != list(files):
            raise UserError(f"'{name}' has no results as it is now. Run the workflow first.")
        return cls(study, next(each for each in study.cohort_specs if each.name == dataset), plan.base)

    def recommended_risks(self) -> Tested:
        comparison, settings = self._comparison(), self.study.settings
        standings = Standings.of(comparison, settings.metric) if comparison.scored else None
        ranked = standings if isinstance(standings, Standings) else None
        with threadpool_limits(1):
            found = judge_model(comparison, settings, ranked, Replay(comparison), Assessment.of(comparison))
        if isinstance(found, Unanswered):
            raise UserError(f"There is no model to recommend. {found.reason}")
        model, nested = found
        return replace(of_cell(model.cell.cell.path), scores=nested.risks, cuts=nested.cuts, are_risks=True)

    def model(self, file: str | None) -> SavedModel:
        """That of a cell, or else the recommended one."""
        with self._fitting():
            if file is None:
                return recommended_model(self._comparison(), self.study)
            cell = next(each for each in self.study.every_cell if each.file == file)
            return named_model(cell, read_snapshot(self.cohort_spec), self.study)

    def winning_model(self) -> SavedModel:
        with self._fitting():
            return winning_model(self._comparison(), self.study)

    def _comparison(self) -> Comparison:
        if self.study.design:
            raise UserError("A paper's design recommends no model and names no winner. Name a cell.")
        if not all(cell.path.exists() for cell in self.study.companions[self.cohort_spec.name].values()):
            raise UserError(f"'{self.study.name}' has scores but no report yet. Run the workflow to its end.")
        return next(read_comparisons(self.study, self.cohort_spec))

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        """As a job does it: on one thread, and with the user's own modules in reach."""
        sys.path.insert(0, str(self.base))
        try:
            with threadpool_limits(1):
                yield
        finally:
            sys.path.remove(str(self.base))

"""What needs a study's plan again: its recommended model's predictions, and fitting a model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.results import read_comparisons
from cohortbench.analysis.verdict import choices
from cohortbench.commands.fit import fit_and_save
from cohortbench.errors import UserError
from cohortbench.interface.predictions import Tested, of_cell
from cohortbench.models.model_file import SavedModel, read_model
from cohortbench.plan.plan import Plan, load_plan
from cohortbench.plan.studies import Study


def replanned(config: Path | None, results: Path, name: str, files: Sequence[str]) -> Plan:
    """`files` are the cells that the study scored, to which its config must still lead."""
    if config is None:
        raise UserError(f"'{name}' was run by an earlier version of cohortbench. Run its config again.")
    if not config.is_file():
        raise UserError(f"This needs the config of '{name}', which was {config.resolve()}. Run it again.")
    plan = load_plan(config.resolve(), {"results": str(results)})
    if name not in plan.studies or [cell.file for cell in plan.studies[name].cells] != list(files):
        raise UserError(f"'{name}' has no results as it is now. Run the workflow first.")
    return plan


def recommended_risks(study: Study, dataset: str) -> Tested:
    """The nested predictions, on which the report's estimates rest."""
    cohort_spec = next(each for each in study.cohort_specs if each.name == dataset)
    with threadpool_limits(1):  # as in a job, so that sums come out the same
        comparison = next(read_comparisons(study, cohort_spec))
        model = choices(comparison, study).model
        if isinstance(model, Unanswered):
            raise UserError(f"There is no model to recommend. {model.reason}")
        nested = Replay(comparison).predicted(model.by_split)
    return replace(of_cell(model.cell.cell.path), scores=nested.risks, cuts=nested.cuts, are_risks=True)


def fitted(plan: Plan, study: str, dataset: str, cell: str | None) -> SavedModel:
    with TemporaryDirectory() as folder, threadpool_limits(1):
        fit_and_save(plan, study, dataset, cell, file := Path(folder) / "fitted.model")
        return read_model(file)

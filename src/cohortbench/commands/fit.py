"""`cohortbench fit`: save the recommended model, the winner or a named cell."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from cohortbench.analysis.inference import Interval
from cohortbench.analysis.results import Comparison, read_comparisons
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.snapshot import checked
from cohortbench.cores import usable_bytes, usable_cores
from cohortbench.errors import UserError, unknown
from cohortbench.models.model_file import SavedModel, is_model, read_model
from cohortbench.plan.cells import Cell
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.costs import affordable_workers
from cohortbench.plan.plan import Plan
from cohortbench.plan.studies import Study
from cohortbench.report.text.estimates import interval_text
from cohortbench.store.layout import PRIVATE_MODELS
from cohortbench.store.ownership import Manifest
from cohortbench.store.records import finished_record
from cohortbench.store.writing import write_whole
from cohortbench.words import counted
from cohortbench.workflow.folders import folders_of, owner_of

WINNER = "winner"
Named = TypeVar("Named")


def fit_and_save(
    plan: Plan, study_name: str | None, dataset: str | None, named: str | None, output: Path | None
) -> list[str]:
    """Returns the lines to print."""
    cell, study = _by_file(plan, named)
    study = study or one_of("study", plan.studies, study_name)
    cohort_spec = (
        cell.cohort_spec
        if cell
        else one_of("dataset", {each.name: each for each in study.cohort_specs}, dataset)
    )
    if output and output.exists() and not is_model(output):
        raise UserError(f"{output} exists and is not a model. Choose another name with --output.")
    sys.path.insert(0, str(plan.base))
    if cell is None and named in (None, WINNER):
        saved = _winner(study, cohort_spec) if named else _recommended(study, cohort_spec)
        digest = cohort_spec.checked.digest
    else:
        from cohortbench.commands.saving import named_model

        cell, cohort = cell or _by_label(study, cohort_spec, named or ""), _loaded(cohort_spec)
        saved, digest = named_model(cell, cohort, study), checked(cohort_spec, cohort).digest
    return [*_described(saved), f"Saved {_save(saved, output, plan, study, digest)}"]


def _recommended(study: Study, cohort_spec: CohortSpec) -> SavedModel:
    """A whole run has fitted it already."""
    _check_finished(study, cohort_spec)
    with suppress(UserError, OSError):
        return read_model(study.appraisal_file(cohort_spec).with_suffix(".model"))
    from cohortbench.commands.saving import recommended_model

    return recommended_model(_compared(study, cohort_spec), study)


def _winner(study: Study, cohort_spec: CohortSpec) -> SavedModel:
    from cohortbench.commands.saving import winning_model

    _check_finished(study, cohort_spec)
    return winning_model(_compared(study, cohort_spec), study)


def _loaded(cohort_spec: CohortSpec) -> Cohort:
    from cohortbench.cohorts.load import (
        load,  # the readers are slow to import, and a finished study needs none
    )

    return load(cohort_spec)


def _check_finished(study: Study, cohort_spec: CohortSpec) -> None:
    if study.design:
        raise UserError("A paper's design recommends no model and names no winner. Name a cell with --cell.")
    if not all(cell.path.exists() for cell in study.cells if cell.cohort_spec is cohort_spec):
        raise UserError(f"'{study.name}' has no results as it is now. Run the workflow first.")


def _compared(study: Study, cohort_spec: CohortSpec) -> Comparison:
    """After a run to scores.csv, the few cells that the recommendation needs are computed here."""
    if due := [
        cell for cell in study.companions[cohort_spec.name].values() if not finished_record(cell.path)
    ]:
        from cohortbench.engine.batch import compute_cells

        list(compute_cells(due, affordable_workers(due, usable_cores(), usable_bytes())))
    return next(read_comparisons(study, cohort_spec))


def _save(saved: SavedModel, output: Path | None, plan: Plan, study: Study, cohort_digest: str) -> Path:
    """By default in the study's folder; but that is for sharing, which patients' rows are not."""
    dataset, content = saved.about.dataset, saved.to_bytes()
    if output is None:
        folder = folders_of(plan)[study.name]
        if not saved.about.holds_patient_rows:
            folder.claim(owner_of(plan, study))
            manifest = Manifest({}, [cohort_digest], replaceable=False)
            return folder.publish(f"model {dataset}", {f"{dataset}.model": content}, manifest)[0]
        output = plan.results / PRIVATE_MODELS / folder.path.name / f"{dataset}-{cohort_digest}.model"
    write_whole(output, content)
    return output


def one_of(what: str, options: Mapping[str, Named], name: str | None) -> Named:
    if name is None and len(options) > 1:
        raise UserError(f"Say which {what} with --{what}: {', '.join(options)}.")
    if name is not None and name not in options:
        raise UserError(unknown(what, name, options))
    return options[name or next(iter(options))]


def _by_file(plan: Plan, named: str | None) -> tuple[Cell | None, Study | None]:
    if not named or not named.endswith(".json"):
        return None, None
    for study in plan.studies.values():
        for cell in study.cells:
            if Path(named).name == Path(cell.file).name and Path(named).as_posix().endswith(cell.file):
                return cell, study
    raise UserError(f"No cell of this config has the file {named}. Take it from a current scores.csv.")


def _by_label(study: Study, cohort_spec: CohortSpec, label: str) -> Cell:
    cells = {
        c.label: c for c in study.every_cell if c.cohort_spec is cohort_spec and not c.protocol.as_published
    }
    spaceless = {"".join(each.split()): each for each in cells}
    spaceless |= {
        c.classifier.label: each
        for each, c in cells.items()
        if c.selector.name == c.resampling.name == "none"
    }
    return one_of("cell", cells, spaceless.get("".join(label.split()), label))


def _described(saved: SavedModel) -> list[str]:
    about = saved.about
    lines = [
        f"Fitted {about.pipeline} on {about.rows:,} rows of {about.dataset}.",
        f"The event is {about.predicts}.",
        f"It needs {counted(len(saved.columns), 'column')}, and predicts the event above a risk of "
        f"{about.threshold:.3g}.",
    ]
    if auc := about.nested_auc:
        who = "It has" if about.validation else "The search that chose it has"
        lines.append(f"{who} a held-out AUC of {interval_text(Interval(**auc), named=True)}.")
    if about.recalibrated:
        lines.append(
            "Its scores are not risks as they stand, so they were recalibrated on held-out patients."
        )
    return [*lines, *about.warnings, *saved.cautions]

"""`cohortbench fit`: refit the winner or a named cell, and save it."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

import numpy as np

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.results import read_study
from cohortbench.analysis.verdict import verdict
from cohortbench.cohorts.cleaning.settings import sealed
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.load import load
from cohortbench.cohorts.snapshot import checked
from cohortbench.cohorts.spans import with_spans
from cohortbench.errors import UserError, unknown
from cohortbench.methods.sharing import Memo, logging_fits, sharing
from cohortbench.models.final import FinalModel, refit
from cohortbench.models.model_file import HOLDS_PATIENT_ROWS, About, SavedModel, is_model
from cohortbench.plan.cells import Cell
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.costs import memo_bytes
from cohortbench.plan.keys import version, versions
from cohortbench.plan.plan import Plan
from cohortbench.plan.studies import Study
from cohortbench.report.text.estimates import interval_text
from cohortbench.store.layout import PRIVATE_MODELS
from cohortbench.store.ownership import Manifest
from cohortbench.store.writing import write_whole
from cohortbench.workflow.folders import folders_of, owner_of

Named = TypeVar("Named")


def fit_and_save(
    plan: Plan, study_name: str | None, dataset: str | None, named: str | None, output: Path | None
) -> list[str]:
    """Returns the lines to print."""
    cell, study = _by_file(plan, named)
    study = study or _one("study", plan.studies, study_name)
    estimate = None
    if cell is None:
        cohort_spec = _one(
            "dataset", {cohort_spec.name: cohort_spec for cohort_spec in study.cohort_specs}, dataset
        )
        cell, estimate = (
            (_by_label(study, cohort_spec, named), None) if named else _winner(plan, study, cohort_spec)
        )
    if output and output.exists() and not is_model(output):
        raise UserError(f"{output} exists and is not a model. Choose another name with --output.")
    sys.path.insert(0, str(plan.base))
    cohort = load(cell.cohort_spec)
    found = checked(cell.cohort_spec, cohort)
    with sharing(Memo(*memo_bytes([found.size]))), logging_fits() as fit_log:
        model, needed = refit(cell, cohort)
    about = _about(cell, cohort, model, estimate, list(fit_log.notes))
    columns = with_spans([cohort.columns[at] for at in needed], cohort.x[np.ix_(cohort.own_rows, needed)])
    saved = SavedModel(model, columns, sealed(cell.cohort_spec.source.settings.reading), about)
    return [*_described(about, len(columns)), f"Saved {_save(saved, output, plan, study, found.digest)}"]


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


def _one(what: str, options: Mapping[str, Named], name: str | None) -> Named:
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
    cells = {c.label: c for c in study.cells if c.cohort_spec is cohort_spec and not c.protocol.as_published}
    spaceless = {"".join(each.split()): each for each in cells}
    return _one("cell", cells, spaceless.get("".join(label.split()), label))


def _winner(plan: Plan, study: Study, cohort_spec: CohortSpec) -> tuple[Cell, dict[str, float] | None]:
    if study.design:
        raise UserError("A paper's design names no winner. Name a cell with --cell.")
    if not all(cell.path.exists() for cell in study.every_cell):
        raise UserError(f"'{study.name}' has no results as it is now. Run the workflow first.")
    [comparison] = (each for each in read_study(study).comparisons if each.cohort_spec is cohort_spec)
    winner = verdict(comparison, study).winner
    if isinstance(winner, Unanswered):
        raise UserError(f"There is no winner to refit. {winner.reason}")
    return winner.cell.cell, asdict(winner.auc) if winner.auc else None


def _about(
    cell: Cell, cohort: Cohort, model: FinalModel, estimate: dict[str, float] | None, notes: list[str]
) -> About:
    rows = cohort.own_rows
    events = np.unique(cohort.outcome_values.codes[rows][cohort.y[rows] == 1])
    return About(
        pipeline=cell.label,
        settings={choice.axis: choice.plain for choice in cell.choices},
        dataset=cell.dataset,
        data_digest=cell.cohort_spec.source.data_digest,
        rows=len(rows),
        events=int(cohort.y[rows].sum()),
        outcome=cohort.outcome_name,
        event=[cohort.outcome_values.names[code] for code in events],
        threshold=float(model.risks(np.array([model.cut]))[0]),
        recalibrated=model.recalibration is not None,
        holds_patient_rows=any(each.can("keeps_rows") for each in cell.classifier.family()),
        versions={"cohortbench": version("cohortbench"), **versions([cell.selector, cell.classifier])},
        nested_auc=estimate,
        warnings=notes,
    )


def _described(about: About, columns: int) -> list[str]:
    lines = [
        f"Fitted {about.pipeline} on all {about.rows:,} rows of {about.dataset}.",
        f"The event is '{about.outcome}' = {' or '.join(about.event)}.",
        f"It needs {columns} columns, and predicts the event above a risk of {about.threshold:.3g}.",
    ]
    if auc := about.nested_auc:
        lines.append(
            f"The search that chose it has a nested AUC of {interval_text(Interval(**auc), named=True)}."
        )
    if about.recalibrated:
        lines.append(
            "Its scores are not risks as they stand, so they were recalibrated on held-out patients."
        )
    if about.holds_patient_rows:
        lines.append(HOLDS_PATIENT_ROWS)
    return [*lines, *about.warnings]

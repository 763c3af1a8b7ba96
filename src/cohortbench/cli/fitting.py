"""`cohortbench fit`: refit the winner or a named cell, and save it."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.results import read_study
from cohortbench.analysis.verdict import verdict
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.load import load
from cohortbench.engine.final import FinalModel, refit
from cohortbench.engine.model_file import HOLDS_PATIENT_ROWS, SavedModel, is_model
from cohortbench.engine.pipeline import memo_for
from cohortbench.engine.splits import own_rows
from cohortbench.methods.sharing import accounting, sharing
from cohortbench.plan.cells import Cell
from cohortbench.plan.errors import UserError, unknown
from cohortbench.plan.files import write_whole
from cohortbench.plan.keys import version, versions
from cohortbench.plan.plan import Plan
from cohortbench.plan.samples import Sample
from cohortbench.plan.studies import Study
from cohortbench.report.estimates import interval_text

Named = TypeVar("Named")


def fit_and_save(
    plan: Plan, study_name: str | None, dataset: str | None, named: str | None, output: Path | None
) -> list[str]:
    """Returns the lines to print."""
    cell, study = _by_file(plan, named)
    study = study or _one("study", plan.studies, study_name)
    estimate = None
    if cell is None:
        sample = _one("dataset", {sample.name: sample for sample in study.samples}, dataset)
        cell, estimate = (_by_label(study, sample, named), None) if named else _winner(plan, study, sample)
    output = output or plan.results / study.name / f"{cell.dataset}.model"
    if output.exists() and not is_model(output):
        raise UserError(f"{output} exists and is not a model. Choose another name with --output.")
    sys.path.insert(0, str(plan.base))
    cohort = load(cell.sample)
    with sharing(memo_for([cohort])), accounting() as account:
        model = refit(cell, cohort)
    about = _about(cell, cohort, model) | {"nested_auc": estimate, "warnings": list(account.notes)}
    # The next file has its own encoding and sheet.
    reading = cell.sample.source.settings.reading | {"encoding": None, "sheet": None}
    columns = tuple(cohort.columns[at] for at in model.needed)
    write_whole(output, SavedModel(model, columns, reading, about).to_bytes())
    return [*_described(about, len(columns)), f"Saved {output}"]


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


def _by_label(study: Study, sample: Sample, label: str) -> Cell:
    cells = {c.label: c for c in study.cells if c.sample is sample and not c.protocol.as_published}
    spaceless = {"".join(each.split()): each for each in cells}
    return _one("cell", cells, spaceless.get("".join(label.split()), label))


def _winner(plan: Plan, study: Study, sample: Sample) -> tuple[Cell, dict[str, float] | None]:
    if study.design:
        raise UserError("A paper's design names no winner. Name a cell with --cell.")
    if not plan.snapshot(sample).exists():
        raise UserError(f"'{sample.name}' has no results as it is now. Run the workflow first.")
    [comparison] = (each for each in read_study(plan, study).comparisons if each.sample is sample)
    winner = verdict(comparison, study).winner
    if isinstance(winner, Unanswered):
        raise UserError(f"There is no winner to refit. {winner.reason}")
    return winner.cell.cell, asdict(winner.auc) if winner.auc else None


def _about(cell: Cell, cohort: Cohort, model: FinalModel) -> dict[str, Any]:
    rows = own_rows(cell.sample, cohort)
    events = np.unique(cohort.outcome.codes[rows][cohort.y[rows] == 1])
    return {
        "pipeline": cell.label,
        "settings": {choice.axis: choice.plain for choice in cell.choices},
        "dataset": cell.dataset,
        "data_digest": cell.sample.source.data_digest,
        "rows": len(rows),
        "events": int(cohort.y[rows].sum()),
        "outcome": cohort.outcome_name,
        "event": [cohort.outcome.names[code] for code in events],
        "threshold": float(model.risks(np.array([model.cut]))[0]),
        "recalibrated": model.recalibration is not None,
        "holds_patient_rows": any("keeps_rows" in each.spec.abilities for each in cell.classifier.family()),
        "versions": {"cohortbench": version("cohortbench"), **versions([cell.selector, cell.classifier])},
    }


def _described(about: Mapping[str, Any], columns: int) -> list[str]:
    lines = [
        f"Fitted {about['pipeline']} on all {about['rows']:,} rows of {about['dataset']}.",
        f"It needs {columns} columns, and predicts the event above a risk of {about['threshold']:.3g}.",
    ]
    if auc := about["nested_auc"]:
        lines.append(
            f"The search that chose it has a nested AUC of {interval_text(Interval(**auc), named=True)}."
        )
    if about["recalibrated"]:
        lines.append(
            "Its scores are not risks as they stand, so they were recalibrated on held-out patients."
        )
    if about["holds_patient_rows"]:
        lines.append(HOLDS_PATIENT_ROWS)
    return [*lines, *about["warnings"]]

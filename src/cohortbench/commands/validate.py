"""`cohortbench validate`: a saved model in another hospital's file, and that model updated for it."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from cohortbench.analysis.elsewhere import Update, Updating, Validation, validated
from cohortbench.cohorts.censoring_columns import censoring_columns
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.other import Development, read_other
from cohortbench.cohorts.readers import file_bytes, read_records
from cohortbench.cohorts.values import folded
from cohortbench.commands.init import SET_EXAMPLE, settings_in
from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import parse
from cohortbench.errors import UserError
from cohortbench.methods.calibration import Calibrated
from cohortbench.models.final import FinalModel
from cohortbench.models.model_file import SavedModel, read_model
from cohortbench.outcomes import FollowUp
from cohortbench.plan.sources import joint_digest
from cohortbench.report.validation import protected_validation, validation_files, validation_summary
from cohortbench.store.ownership import OwnedFolder
from cohortbench.store.studies import REPORT

UPDATED = "updated.model"


def validate_file(
    model: Path, file: Path, output: Path, update: Updating | None, settings: Sequence[str], **named: Any
) -> list[str]:
    """`settings` are a dataset's, each as a line of YAML, and so are `named`. Returns the lines to print."""
    saved = read_model(model)
    given = {key: value for line in settings for key, value in settings_in(line).items()}
    content = file_bytes(file)
    if (digest := joint_digest([hashlib.sha256(content).hexdigest()])) in (
        saved.about.data_digest,
        *saved.about.updated_on,
    ):
        how = "developed" if digest == saved.about.data_digest else "updated"
        raise UserError(f"The model was {how} on {file.name}, so that is no test. Give other patients.")
    cohort = _cohort(saved, file, content, given | {key: value for key, value in named.items() if value})
    about, risks = saved.about, saved.model.predict(cohort.x)[0]
    found = protected_validation(validated(cohort, risks, about.threshold, about.risk_groups, update))
    texts, brief = validation_files(found, cohort, about)
    files = {name: text.encode() for name, text in texts.items()}
    if found.update:
        files[UPDATED] = _updated(saved, found, found.update, cohort.name, digest).to_bytes()
    elif model.resolve() == (output / UPDATED).resolve():
        raise UserError(f"Writing to {output} would remove {UPDATED}. Choose another folder with --output.")
    OwnedFolder(output).publish_asked("validation", files)
    answers = (f"{each.question} {each.short} {each.text}" for each in brief.answers)
    saved_as = [f"Saved {output / UPDATED}"] * bool(update)
    return [*cohort.notes, brief.headline, *brief.cautions, *answers, *saved_as, f"Open {output / REPORT}"]


def _cohort(saved: SavedModel, file: Path, content: bytes, given: dict[str, Any]) -> Cohort:
    """The rows that have an outcome and can be given a risk."""
    about, development = saved.about, _development(saved)
    # Another column may well mean the opposite, as `died` does of `survived`.
    same = folded(str(given.get("outcome", about.outcome))) == folded(about.outcome)
    inherited = {"decimal": saved.reading.decimal, "positive": development.settings.positive * same}
    own = parse(Dataset, {"outcome": about.outcome} | inherited | given)
    nominal = [column.name for column in saved.columns if column.kind == "nominal"]
    records = read_records(content, file.name, own, [own.outcome or ""], nominal=nominal)
    findings = Findings(file.name)
    read = read_other(file.stem, records, own, development, findings, 'add --set "keep: {}"')
    if read is None or findings.problems:
        raise UserError(
            f"{findings.error()}\n`validate` takes any such setting with --set, as in {SET_EXAMPLE}."
        )
    rows, patients = read
    kept, outcome = patients.scorable, rows.outcome.rows(patients.scorable)
    findings.exclude((~kept).sum(), "to which the model can give no risk")
    read_by_model = records.spelt(saved.names)
    findings.left_out |= {name: "no predictor" for name in rows.records.columns if name not in read_by_model}
    censoring_by = (
        censoring_columns(rows.records.take(kept), outcome.values, kept[kept], rows.settings, None, findings)
        if isinstance(outcome.values, FollowUp) and not outcome.values.known.all()
        else ()
    )
    return Cohort(
        name=file.stem,
        x=rows.x[kept],
        outcome=outcome.values,
        columns=saved.columns,
        outcome_name=outcome.name,
        outcome_values=outcome.labels,
        groups=None if rows.groups is None else rows.groups[kept],
        notes=tuple(findings.notes),
        horizon=outcome.horizon,
        censoring_by=censoring_by,
    )


def _development(saved: SavedModel) -> Development:
    about = saved.about
    settings = about.outcome_settings or {"positive": about.event}
    # A model of format 1 tells its horizon only in the name of its event.
    if not about.outcome_settings and (horizon := about.event[0].removeprefix("event by ")) != about.event[0]:
        settings = {"time": "follow-up", "horizon": float(horizon)}
    reading = saved.reading.model_dump(include={"missing", "recode", "range"})
    dataset = parse(Dataset, {"outcome": about.outcome, **reading, **settings})
    return Development(dataset, saved.columns, False, about.typical_time)


def _updated(saved: SavedModel, found: Validation, update: Update, name: str, digest: str) -> SavedModel:
    old, line, about = saved.model, update.line, saved.about
    inner = Calibrated(old.model, old.recalibration) if old.recalibration else old.model
    summary, chart, auc = validation_summary(update.measured, found, about), about.points, found.measured.auc
    about = replace(
        about,
        pipeline=f"{about.pipeline}, with its {update.how} updated on {name}",
        updated_on=(*about.updated_on, digest),
        recalibrated=True,
        nested_auc=asdict(auc) if auc else None,
        validation=summary,
        cautions=summary["cautions"],
        event_rate=found.measured.calibration.observed,
        points=chart
        and replace(
            chart, intercept=line.intercept + line.slope * chart.intercept, slope=line.slope * chart.slope
        ),
    )
    return replace(saved, model=FinalModel(Calibrated(inner, line), about.threshold, None), about=about)

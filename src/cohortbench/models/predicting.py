"""A saved model's risks for new patients."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from cohortbench.cohorts.apply import patients_of, prepared
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.records import Records
from cohortbench.models.model_file import SavedModel
from cohortbench.words import counted


@dataclass(frozen=True, eq=False)
class Risks:
    records: Records
    columns: dict[str, list[float | int | str | None]]  # risk, class, blanks and warning
    notes: list[str]


def risks_of(saved: SavedModel, records: Records, subject: str, same_units: Collection[str] = ()) -> Risks:
    """`subject` names the file in messages. `same_units` names columns whose unusual values are right."""
    findings = Findings(subject)
    with findings.collecting():
        records = prepared(records, saved.columns, saved.reading, None, findings)
        patients = patients_of(
            records, saved.columns, saved.reading, findings, same_units, "add --same-units '{}'"
        )
    findings.stop_on_problems()
    scorable = patients.scorable
    risks, classes = np.full(len(scorable), None), np.full(len(scorable), None)
    if scorable.any():
        found, is_event = saved.model.predict(patients.x if scorable.all() else patients.x[scorable])
        risks[scorable], classes[scorable] = found, is_event.astype(np.int64)
    columns = {
        "risk": risks.tolist(),
        "class": classes.tolist(),
        "blanks": np.isnan(patients.x)
        .sum(axis=1)
        .tolist(),  # a risk that rests on imputed values should be seen to
        "warning": patients.warnings(),
    }
    refused = [f"No risk can be given for {counted(int((~scorable).sum()), 'row')}: `warning` says why."] * (
        not scorable.all()
    )
    return Risks(records, columns, [*findings.notes, *patients.notes(), *refused])

"""A saved model's risks for new patients."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from cohortbench.cohorts.apply import patients_of, prepared
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.readers import read_records
from cohortbench.cohorts.records import Records
from cohortbench.config.datasets import Reading
from cohortbench.config.strict import parse
from cohortbench.cores import usable_cores
from cohortbench.models.final import BLOCK_VALUES
from cohortbench.models.model_file import SavedModel
from cohortbench.models.reasons import reasons_for
from cohortbench.words import counted

MOST_THREADS = 8


@dataclass(frozen=True, eq=False)
class Risks:
    records: Records
    columns: dict[
        str, list[float | int | str | None]
    ]  # risk, class, blanks, warning, and reasons if asked for
    notes: list[str]


def new_patients(saved: SavedModel, content: bytes, file: str, **layout: str | None) -> Records:
    """`layout` has the file's own `encoding`, `sheet`, `separator` and `decimal`."""
    reading = parse(
        Reading, {"decimal": saved.reading.decimal} | {key: each for key, each in layout.items() if each}
    )
    nominal = [column.name for column in saved.columns if column.kind == "nominal"]
    return read_records(content, file, reading, saved.names, verbatim=True, nominal=nominal)


def risks_of(
    saved: SavedModel, records: Records, subject: str, same_units: Collection[str] = (), reasons: bool = False
) -> Risks:
    """`subject` names the file in messages. `same_units` names columns whose unusual values are right."""
    findings = Findings(subject)
    with findings.collecting():
        records = prepared(records, saved.columns, saved.reading, None, findings)
        patients = patients_of(
            records, saved.columns, saved.reading, findings, same_units, "add --same-units '{}'"
        )
    findings.stop_on_problems()
    scorable = patients.scorable
    risks, classes, why = (np.full(len(scorable), empty, dtype=object) for empty in (None, None, ""))
    if scorable.any():
        x = patients.x if scorable.all() else patients.x[scorable]
        threads = min(usable_cores(), MOST_THREADS) if x.size > BLOCK_VALUES else 1
        found, is_event = saved.model.predict(x, threads)
        risks[scorable], classes[scorable] = found, is_event.astype(np.int64)
        if reasons:
            why[scorable] = np.array(reasons_for(saved, x, found), dtype=object)
    columns = {
        "risk": risks.tolist(),
        "class": classes.tolist(),
        "blanks": np.isnan(patients.x)
        .sum(axis=1)
        .tolist(),  # a risk that rests on imputed values should be seen to
        "warning": patients.warnings(),
        **({"reasons": why.tolist()} if reasons else {}),
    }
    refused = [f"No risk can be given for {counted(int((~scorable).sum()), 'row')}: `warning` says why."] * (
        not scorable.all()
    )
    return Risks(records, columns, [*findings.notes, *patients.notes(), *refused])

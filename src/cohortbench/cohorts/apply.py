"""New patients, read into the columns that a model was fitted on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.columns import encode, recoded, unseen_note
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.readers import file_bytes, read_records
from cohortbench.cohorts.records import Records, cleaned
from cohortbench.config.datasets import Reading
from cohortbench.config.strict import parse
from cohortbench.errors import UserError
from cohortbench.words import listing

RECODED_FROM = 5  # cells; fewer may be patients with a rare level


def read_patients(path: Path, columns: Sequence[Column], reading: Mapping[str, Any]) -> Records:
    """The file as it is, with its row numbers and any ID column.

    `reading` is the `source.settings.reading` of the development cohort, plus the new file's own `encoding`
    and `sheet` if it needs them.
    """
    names = [column.name for column in columns]
    return read_records(file_bytes(path), path.name, parse(Reading, reading), names, verbatim=True)


def predictors_of(
    records: Records, columns: Sequence[Column], reading: Mapping[str, Any], file: str
) -> tuple[NDArray[np.float64], list[str]]:
    """One row of `x` for each row of the file that is not empty, and notes."""
    if absent := [column.name for column in columns if records.find(column.name) is None]:
        raise UserError(
            f"{file} lacks columns that the model needs: {listing(absent, len(absent))}. Add them, blank "
            "where the value is not known."
        )
    findings = Findings(file)
    records = cleaned(records, parse(Reading, reading), findings)
    x, unseen = encode(records, columns, findings)
    for name, mismatch in recoded(records, columns, unseen).items():
        if unseen[name] >= RECODED_FROM:
            findings.problem(f"{mismatch} Recode it, or empty the column to have it imputed.")
    findings.stop_on_problems()
    return np.ascontiguousarray(x), findings.notes + ([unseen_note(unseen)] if unseen else [])

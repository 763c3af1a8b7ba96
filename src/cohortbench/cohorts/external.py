"""External cohorts, read into the columns and levels of the development cohort."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.columns import encode, unseen_note
from cohortbench.cohorts.duplicates import FEWEST, TIMES_CHANCE, beyond_chance, row_codes
from cohortbench.cohorts.findings import Findings, counted, listing
from cohortbench.cohorts.outcome import Outcome
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded
from cohortbench.plan.datasets import Dataset
from cohortbench.plan.errors import UserError


@dataclass(frozen=True, eq=False)
class Part:
    """The rows that one file gives to a cohort."""

    name: str
    settings: Dataset
    records: Records
    outcome: Outcome
    x: NDArray[np.float64]
    groups: NDArray[np.int64] | None

    @property
    def patients(self) -> Values | None:
        return self.records.find(self.settings.group) if self.settings.group else None


def inherit(own: Dataset, development: Dataset) -> Dataset:
    """An external file's settings, with the development cohort's where it gives none of its own."""
    return own.model_copy(
        update={
            "missing": development.missing | own.missing,
            "range": development.range | own.range,
            "group": own.group or development.group,
            "scores": development.scores | own.scores,
        }
    )


def aligned(records: Records, columns: Sequence[Column], findings: Findings) -> NDArray[np.float64]:
    if absent := [column.name for column in columns if records.find(column.name) is None]:
        raise UserError(
            f"It lacks the predictors {listing(absent, 50)}. Give the columns the same names in both files, "
            "or `drop` them from the development cohort."
        )
    x, unseen = encode(records, columns, findings)
    for column in columns:
        values = records.column(column.name, "external")
        if 2 * unseen.get(column.name, 0) > (~values.blank).sum():
            findings.problem(
                f"'{column.name}' is coded {listing(values.labels.names)}, but {listing(column.levels)} in "
                "the development cohort. Recode one file, or `drop` the column."
            )
    if unseen:
        findings.notes.append(unseen_note(unseen))
    if empty := [column.name for column, cells in zip(columns, x.T, strict=True) if np.isnan(cells).all()]:
        findings.notes.append(
            f"Blank in every row, and so imputed from the development rows: {listing(empty)}."
        )
    return x


def check_independent(development: Part, external: Part, findings: Findings) -> None:
    """Stop where the external rows, or their patients, were already trained on."""
    known = row_codes(development.x)
    repeats = int(np.isin(row_codes(external.x), known).sum())
    # A new patient matches a development row about as often as development rows match each other.
    counts = np.unique(known, return_counts=True)[1]
    rate = (
        0
        if beyond_chance(development.x, development.outcome.y, known)
        else counts[counts > 1].sum() / len(known)
    )
    found = f"{repeats:,} of its {counted(len(external.x), 'row')} repeat rows of '{development.name}'"
    same = np.array_equal(development.x, external.x, equal_nan=True)
    if same or (
        repeats and repeats >= min(FEWEST, len(external.x) / 10) + TIMES_CHANCE * rate * len(external.x)
    ):
        findings.problem(f"{found}, so it is no external test. Remove those rows, or choose another cohort.")
    elif repeats:
        findings.notes.append(f"{found} in every predictor, which chance can explain.")
    ours, theirs = development.patients, external.patients
    if ours is None or theirs is None:
        return
    if shared := set(map(folded, ours.labels.names)) & set(map(folded, theirs.labels.names)):
        findings.problem(
            f"It shares {counted(len(shared), 'patient')} with '{development.name}', going by "
            f"'{theirs.name}'. Remove them; if they are different people, give one file's IDs a prefix."
        )

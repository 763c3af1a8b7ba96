"""The rows that each file gives to a cohort, and whether an external file's are new."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.checks.duplicates import FEWEST, TIMES_CHANCE, beyond_chance, row_codes
from cohortbench.cohorts.checks.identifiers import is_identifier, named_as_patient
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.outcome import OutcomeColumn
from cohortbench.cohorts.readers.raw import NAMELESS
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded
from cohortbench.config.datasets import Dataset
from cohortbench.words import counted


@dataclass(frozen=True, eq=False)
class SourceRows:
    """The rows that one file gives to a cohort."""

    name: str
    settings: Dataset
    records: Records
    outcome: OutcomeColumn
    x: NDArray[np.float64]
    groups: NDArray[np.int64] | None

    @property
    def patients(self) -> Values | None:
        return self.records.find(self.settings.group) if self.settings.group else None


def check_independent(development: SourceRows, external: SourceRows, findings: Findings) -> None:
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
    for ours, theirs in _patient_ids(development, external):
        if not (shared := set(map(folded, ours.labels.names)) & set(map(folded, theirs.labels.names))):
            continue
        if ours is not development.patients and not named_as_patient(ours):
            findings.notes.append(
                f"It shares {counted(len(shared), 'value')} of the identifier '{theirs.name}' with "
                f"'{development.name}'. If those are the same patients, remove them."
            )
        elif ours is not development.patients and all((each.numbers <= 1).any() for each in (ours, theirs)):
            findings.notes.append(
                f"Both files number '{theirs.name}' from the start, so it cannot show whether they share "
                "patients."
            )
        else:
            findings.problem(
                f"It shares {counted(len(shared), 'patient')} with '{development.name}', going by "
                f"'{theirs.name}'. Remove them; if they are different people, give one file's IDs a prefix."
            )


def _patient_ids(development: SourceRows, external: SourceRows) -> list[tuple[Values, Values]]:
    """The two files' ID columns. With a row per patient there is no `group` to name them."""
    if development.patients is not None and external.patients is not None:
        return [(development.patients, external.patients)]
    return [
        (ours, theirs)
        for ours in development.records.columns.values()
        if not ours.name.startswith(NAMELESS)
        and is_identifier(ours)
        and (theirs := external.records.find(ours.name)) is not None
    ]

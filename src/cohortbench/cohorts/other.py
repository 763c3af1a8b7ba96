"""Another hospital's file, read as the development cohort was. It needs none of that cohort's rows."""

from dataclasses import dataclass
from typing import Self

from cohortbench.arrays import Floats
from cohortbench.cohorts.apply import Patients, patients_of, prepared
from cohortbench.cohorts.checks.duplicates import group_copies
from cohortbench.cohorts.checks.identifiers import named_as_patient, read_groups
from cohortbench.cohorts.checks.names import check_names
from cohortbench.cohorts.checks.unknowns import check_unknowns
from cohortbench.cohorts.cleaning.settings import within_range
from cohortbench.cohorts.cohort import Cohort, Column, Horizon
from cohortbench.cohorts.external import SourceRows
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.other_follow_up import at_same_horizon, check_time_scale
from cohortbench.cohorts.outcome import read_outcome
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.spans import with_spans
from cohortbench.cohorts.values import folded
from cohortbench.config.datasets import Dataset


@dataclass(frozen=True)
class Development:
    """What another file is held against. It reveals no patient, so a saved model may carry it."""

    settings: Dataset  # with the `time_unit` that the file declared, if the config gave none
    columns: tuple[Column, ...]  # with their spans
    event_is_no: bool  # as in survived = no
    typical_time: float | None  # in the unit of `settings.time`; None skips the check of units

    @classmethod
    def of(cls, cohort: Cohort, settings: Dataset) -> Self:
        x = cohort.x[cohort.own_rows]
        return cls.summing_up(settings, cohort.columns, x, cohort.event_is_no, cohort.horizon)

    @classmethod
    def summing_up(
        cls,
        settings: Dataset,
        columns: tuple[Column, ...],
        x: Floats,
        event_is_no: bool,
        horizon: Horizon | None,
    ) -> Self:
        typical_time = None
        if settings.time and horizon:  # without `time`, a cohort's horizon is that of an external file
            settings = settings.model_copy(update={"time_unit": horizon.unit or None})
            typical_time = horizon.typical_time
        return cls(settings, with_spans(columns, x), event_is_no, typical_time)


def read_other(
    name: str,
    records: Records,
    own: Dataset,
    development: Development,
    findings: Findings,
    how: str,
    *,
    public: bool = False,
) -> tuple[SourceRows, Patients] | None:
    """The rows whose outcome is known, in the development cohort's columns.

    Every problem goes into `findings`, for the caller to stop on; None if one left no rows to give. `how`
    says how to put a column under `own.keep`, which vouches for its units, with {} for its name. Only a
    `public` file's rare outcome values are named.
    """
    with findings.collecting():
        return _read(name, records, own, development, findings, how, public)
    return None


def _read(
    name: str,
    records: Records,
    own: Dataset,
    development: Development,
    findings: Findings,
    how: str,
    public: bool,
) -> tuple[SourceRows, Patients] | None:
    settings, columns = _inherited(own, development), development.columns
    check_names(records, own, findings)
    records = prepared(records, columns, settings, settings.outcome, findings)
    # Predictors outside their `range` are counted further on, row by row.
    ends = records.spelt([settings.outcome, settings.time or development.settings.time])
    ranges = {column: bounds for column, bounds in settings.range.items() if records.spelt([column]) & ends}
    records = within_range(records, settings.model_copy(update={"range": ranges}), findings)
    outcome = None
    with findings.collecting():
        settings = at_same_horizon(settings, development.settings, records, findings)
        check_time_scale(settings, development.settings, development.typical_time, records, how)
        records, outcome = read_outcome(records, settings, findings, every_positive=False, public=public)
    patients = patients_of(records, columns, settings, findings, own.keep, how)
    records = within_range(records, settings, Findings(""))
    findings.notes += patients.notes()
    kept = records.spelt([*settings.keep, *development.settings.keep])
    settled = kept | records.spelt(settings.range)
    for doubted in sorted(records.spelt(doubt.column for doubt in patients.doubts)):
        check_unknowns(records.columns[doubted], True, doubted in settled, findings)
    if outcome is None or not columns:
        return None
    identifiers = [
        each for each in records.columns.values() if named_as_patient(each) and each.name not in kept
    ]
    group = settings.group if records.spelt([settings.group]) else None
    groups = group_copies(patients.x, outcome.y, read_groups(records, group, identifiers, findings), findings)
    return SourceRows(name, settings, records, outcome, patients.x, groups), patients


def _inherited(own: Dataset, development: Development) -> Dataset:
    """The file's settings, with the development cohort's where it gives none of its own."""
    theirs = development.settings
    # Without `positive` the event is yes, which would reverse an outcome such as survived = no.
    is_no = development.event_is_no and folded(own.outcome or "") == folded(theirs.outcome or "")
    return own.model_copy(
        update={
            "positive": own.positive or ((False,) if is_no else ()),
            "missing": theirs.missing | own.missing,
            "recode": theirs.recode | own.recode,
            "range": theirs.range | own.range,
            "group": own.group or theirs.group,
            "scores": theirs.scores | own.scores,
        }
    )

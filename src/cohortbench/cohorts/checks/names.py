"""The columns that settings name."""

from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.records import Records
from cohortbench.config.datasets import EVERY_COLUMN, Dataset

_NAMING = (
    *("predictors", "drop", "keep", "always_keep", "numeric", "nominal", "ordinal"),
    *("range", "missing", "recode", "labels", "censoring_by"),
)


def check_names(records: Records, settings: Dataset, findings: Findings) -> None:
    """Every column that a setting names must be in the file."""
    named = {"group": [settings.group] if settings.group else []}
    for setting in _NAMING:
        named[setting] = [name for name in getattr(settings, setting) if name != EVERY_COLUMN]
    for setting, names in named.items():
        for name in names:
            with findings.collecting():
                records.column(name, setting)

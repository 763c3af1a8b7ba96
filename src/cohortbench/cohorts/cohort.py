"""A checked cohort as arrays: what the engine and the analysis read. Imports no pandas."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cohortbench.errors import UserError, unknown
from cohortbench.outcomes import Outcome
from cohortbench.words import tidy

OTHER = "(other)"  # the level of all that too few patients have


@dataclass(frozen=True)
class Span:
    """Where a measurement lay in the development rows. Each number is rounded, so none is a patient's."""

    median: float
    typical: tuple[float, float]  # nine patients in ten
    usual: tuple[float, float]  # a value outside is extreme
    possible: tuple[float, float]  # a value outside is a mistake


@dataclass(frozen=True)
class Column:
    """A predictor. Nominal (binary too) and ordinal values are stored as positions in `levels`."""

    name: str
    kind: Literal["numeric", "nominal", "ordinal"]
    levels: tuple[str, ...] = ()
    always_keep: bool = False
    label: str = ""  # how to show it, with its unit
    codes: tuple[tuple[str, str], ...] = ()  # the development file's own codes, each with its level
    ordered_numbers: bool = (
        False  # its levels are numbers in rising order, so that another number has a place
    )
    span: Span | None = None  # in a saved model

    @property
    def shown(self) -> str:
        return self.label or self.name


@dataclass(frozen=True, eq=False)
class Categories:
    """One label per row, as positions in `names`; -1 where it is blank."""

    names: tuple[str, ...]
    codes: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class ClinicalScore:
    """A comparator such as TIMI: higher means more risk; NaN where a patient cannot be scored."""

    name: str
    values: NDArray[np.float64]
    note: str = ""  # which items are missing or proxies


@dataclass(frozen=True, eq=False)
class CensoringColumn:
    """Censoring may well depend on it: a site's code, or the time of entry."""

    name: str
    values: NDArray[np.float64]
    nominal: bool
    is_predictor: bool = False


@dataclass(frozen=True)
class Horizon:
    value: float
    unit: str  # such as "days"; empty where nothing says
    column: str
    dropped: int = 0  # patients censored before it and left out
    typical_time: float | None = None  # the median of the column, rounded so that it is no patient's

    @property
    def shown(self) -> str:
        return (
            f"{self.value:,.12g} {self.unit}"
            if self.unit
            else f"{self.value:,.12g} (in the unit of '{self.column}')"
        )


@dataclass(frozen=True, eq=False)
class Cohort:
    """Rows in file order, then those of any external cohorts. Blanks are NaN.

    `partition` is set by validation by site (a label per site) or on a fixed test set (label 0 is the
    development rows, each further label one test set). `outcome_values` is the outcome as the file spells it.
    """

    name: str
    x: NDArray[np.float64]
    outcome: Outcome
    columns: tuple[Column, ...]
    outcome_name: str
    outcome_values: Categories
    row_numbers: NDArray[np.int64] | None = None  # in its file, as `predict` counts them
    external_rows: int = 0
    groups: NDArray[np.int64] | None = None
    partition: Categories | None = None
    subgroups: dict[str, Categories] = field(default_factory=dict)
    scores: tuple[ClinicalScore, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)  # column name: why it is no predictor
    notes: tuple[str, ...] = ()  # for the run and the report: never a patient's value
    exclusions: tuple[tuple[int, str], ...] = ()  # rows left out: how many, and which
    horizon: Horizon | None = None
    censoring_by: tuple[CensoringColumn, ...] = ()
    event_is_no: bool = False  # as in survived = no

    @property
    def y(self) -> NDArray[np.int64]:
        return self.outcome.event

    @property
    def own_rows(self) -> NDArray[np.int64]:
        """Every row of the dataset, those set aside for testing too, but none of an external cohort."""
        return np.arange(len(self.x) - self.external_rows)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def groups_of(self, rows: NDArray[np.int64]) -> NDArray[np.int64] | None:
        """Numbered from 0. None unless one of these rows shares its patient with another of them."""
        if self.groups is None:
            return None
        patients, groups = np.unique(self.groups[rows], return_inverse=True)
        return groups if len(patients) < len(rows) else None

    def places_of(self, names: Iterable[str], setting: str) -> list[int]:
        """Of predictors that a setting names, whatever their spaces and letter case."""
        places = {tidy(name).casefold(): at for at, name in enumerate(self.names)}
        for name in names:
            if tidy(name).casefold() not in places:
                why = f" It was left out: {self.left_out[name]}." if name in self.left_out else ""
                raise UserError(f"In `{setting}`: {unknown('predictor', name, self.names)}{why}")
        return list(dict.fromkeys(places[tidy(name).casefold()] for name in names))

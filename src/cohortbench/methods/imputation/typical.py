"""Filling each column's blanks with one typical value."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Imputation, Imputer
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class Fill(Imputer):
    fill: Floats

    def apply(self, x: Floats) -> Floats:
        blank = np.isnan(x)
        return np.where(blank, self.fill, x) if blank.any() else x

    @property
    def candidates(self) -> Floats:
        return self.fill[:, None]

    def of_columns(self, columns: Ints) -> "Fill":
        return Fill(self.fill[columns])


@dataclass(frozen=True)
class Median(Imputation):
    how: ClassVar[str] = "median"

    def impute(self, train: Table) -> tuple[Imputer, Table]:
        return impute(train, self.how)


@dataclass(frozen=True)
class Mean(Median):
    how = "mean"


@dataclass(frozen=True)
class Mode(Median):
    how = "mode"


@dataclass(frozen=True)
class WhereNeeded(Median):
    """Its spec lets blanks through, so it is asked only where a step cannot take them."""


@shared
def impute(train: Table, how: str = "median") -> tuple[Imputer, Table]:
    """Numbers by their median, mean or mode; nominal columns by their mode; an empty column by 0.

    An ordinal column gets one of its own levels: the lower median. The lowest value wins a tied mode.
    """
    if how == "mean":
        known = ~np.isnan(train.x)
        weight = train.row_weights @ known
        fill = train.row_weights @ np.where(known, train.x, 0.0) / np.where(weight > 0, weight, 1.0)
        fill = np.where(train.ordinal, _medians(train), fill) if train.ordinal.any() else fill
    else:
        fill = _medians(train)
    for column in np.flatnonzero(train.nominal | (how == "mode")):
        fill[column] = _mode(train.x[:, column], train.row_weights, train.levels[column] > 0)
    imputer = Fill(fill)
    return imputer, replace(train, x=imputer.apply(train.x)) if train.has_blanks else train


def _medians(train: Table) -> Floats:
    numeric = np.flatnonzero(~train.nominal)
    x = np.repeat(train.x, train.row_weights.astype(np.int64), axis=0) if train.counted else train.x
    ordered = np.sort(x.T[numeric], axis=1)
    known = np.count_nonzero(~np.isnan(ordered), axis=1)
    each = np.arange(len(numeric))
    lower, upper = ordered[each, np.maximum(known - 1, 0) // 2], ordered[each, known // 2]
    medians = np.zeros(train.width)
    medians[numeric] = np.nan_to_num(np.where(train.ordinal[numeric], lower, (lower + upper) / 2))
    return medians


def _mode(values: Floats, weights: Floats, coded: bool) -> float:
    known = ~np.isnan(values)
    if not known.any():
        return 0.0
    if coded:
        return float(np.bincount(values[known].astype(np.int64), weights[known]).argmax())
    distinct, codes = np.unique(values[known], return_inverse=True)
    return float(distinct[np.bincount(codes, weights[known]).argmax()])

"""Filling blanks with values learned from the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.methods.base import Transform
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Floats, Table


@dataclass(frozen=True, eq=False)
class Imputer(Transform):
    fill: Floats

    def apply(self, x: Floats) -> Floats:
        blank = np.isnan(x)
        return np.where(blank, self.fill, x) if blank.any() else x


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
    imputer = Imputer(fill)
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

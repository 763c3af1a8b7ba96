"""A points chart: a few predictors, whole numbers to add up, and the risk of each total."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.odds import expit


@dataclass(frozen=True)
class ChartItem:
    """`points` has one entry for each band that `cuts` make or, without cuts, for each level."""

    column: str
    cuts: tuple[float, ...]  # a value at a cut is in the band above it
    points: tuple[int, ...]
    unknown: int  # the points of the typical patient

    def of(self, values: Floats) -> Floats:
        known = np.nan_to_num(values)
        bands = np.searchsorted(self.cuts, known, "right") if self.cuts else known.astype(np.int64)
        return np.where(np.isnan(values), float(self.unknown), np.take(self.points, bands))


@dataclass(frozen=True)
class PointsChart:
    items: tuple[ChartItem, ...]
    intercept: float  # the log odds at no points
    slope: float  # and for each point
    usual: tuple[int, int]  # totals; hardly any patient had one outside
    # Held out, with the chart built anew in each training set. Each is an estimate and its interval.
    auc: tuple[float, float, float] | None = None
    loss: tuple[float, float, float] | None = None  # the full model's AUC minus the chart's

    def totals(self, x: Floats, names: list[str]) -> Floats:
        return sum((each.of(x[:, names.index(each.column)]) for each in self.items), np.zeros(len(x)))

    def risks(self, totals: Floats) -> Floats:
        return expit(self.intercept + self.slope * totals.clip(*self.usual))

"""Naive Bayes for mixed columns (John and Langley 1995), as WEKA's `NaiveBayes` computes it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model
from cohortbench.methods.odds import expit
from cohortbench.methods.table import Table

_DEFAULT_STEP = 0.01
_LEAST_LIKELIHOOD = 1e-75


@dataclass(frozen=True, eq=False)
class LikelihoodRatios(Model):
    """Prior log odds plus each known column's log likelihood ratio.

    Level k of the j-th nominal column has the ratio `ratios[j, k]`. For the numeric columns, `mean` and
    `spread` have a line per outcome.
    """

    prior: float
    nominal: Ints
    ratios: Floats
    numeric: Ints
    step: Floats
    mean: Floats
    spread: Floats

    def score(self, x: Floats) -> Floats:
        by_level, by_value = self._ratios(x)
        return expit(self.prior + by_level.sum(axis=1) + np.nansum(by_value, axis=1))

    def scores_alone(self, x: Floats) -> Floats:
        """A line for each column: the scores of a model that was fitted to that column alone."""
        evidence = np.empty(x.shape)
        evidence[:, self.nominal], evidence[:, self.numeric] = self._ratios(x)
        return expit(self.prior + np.nan_to_num(evidence.T))

    def _ratios(self, x: Floats) -> tuple[Floats, Floats]:
        """Those of the nominal columns, with 0 for a blank, and of the numeric ones, with NaN."""
        codes = x[:, self.nominal]
        known = codes < self.ratios.shape[1]
        by_level = self.ratios[np.arange(len(self.nominal)), np.where(known, codes, 0).astype(np.int64)]
        values = _rounded(x[:, self.numeric], self.step)
        return by_level * known, self._log_mass(values, 1) - self._log_mass(values, 0)

    def _log_mass(self, values: Floats, outcome: int) -> Floats:
        offset, spread = values - self.mean[outcome], self.spread[outcome]
        mass = ndtr((offset + self.step / 2) / spread) - ndtr((offset - self.step / 2) / spread)
        return np.log(np.maximum(mass, _LEAST_LIKELIHOOD))


@dataclass(frozen=True)
class NaiveBayes(Classifier):
    """Counts start at one. A number is rounded to a step, and scored by the normal mass of that step."""

    def fit(self, train: Table) -> Model:
        nominal, numeric = np.flatnonzero(train.nominal), np.flatnonzero(~train.nominal)
        weights = np.array([1 - train.y, train.y]) * train.row_weights
        others, events = weights.sum(axis=1) + 1
        ratios = _level_ratios(train, nominal)
        return LikelihoodRatios(
            float(np.log(events / others)), nominal, ratios, numeric, *_normals(train.x[:, numeric], weights)
        )


def _level_ratios(train: Table, nominal: Ints) -> Floats:
    levels, codes = train.levels[nominal], train.x[:, nominal]
    most = int(levels.max(initial=1))
    # Blanks are counted as one more level, which is then dropped.
    cells = np.where(np.isnan(codes), most, codes).astype(np.int64)
    cells += (train.y[:, None] * len(nominal) + np.arange(len(nominal))) * (most + 1)
    counts = np.bincount(cells.ravel(), train.row_weights.repeat(len(nominal)), 2 * len(nominal) * (most + 1))
    counts = counts.reshape(2, len(nominal), most + 1)[:, :, :most]
    shares = (counts + 1) / (counts.sum(axis=2) + levels)[:, :, None]
    return np.log(shares[1] / shares[0])


def _normals(values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's step, the mean gap between its distinct values, then each outcome's mean and SD."""
    gaps = np.diff(np.sort(values.T, axis=1), axis=1)
    distinct = np.count_nonzero(gaps > 0, axis=1)
    # Summed in order: a value half way between two steps is common, and the last bit decides its side.
    span = np.where(gaps > 0, gaps, 0.0).cumsum(axis=1)[:, -1]
    step = np.where(distinct > 0, span / np.maximum(distinct, 1), _DEFAULT_STEP)
    known = ~np.isnan(values)
    values = np.where(known, _rounded(values, step), 0.0)
    total = weights @ known
    total[total == 0] = 1.0
    mean = weights @ values / total
    variance = np.array([weights[each] @ (known * (values - mean[each]) ** 2) for each in (0, 1)]) / total
    return step, mean, np.maximum(np.sqrt(variance), step / 6)


def _rounded(values: Floats, step: Floats) -> Floats:
    return np.rint(values / step) * step

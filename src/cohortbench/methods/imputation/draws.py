"""Filling blanks with random draws, given the patient's other values, so that no model can recognise them.

The columns are joined by a Gaussian copula (Hoff 2007): each value becomes a normal score, blanks are drawn
from the conditional normal, and the scores are turned back into values. The outcome takes no part.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Imputation, Imputer
from cohortbench.methods.rounding import coarse
from cohortbench.methods.table import Table

DRAWS = 8  # over which a prediction is averaged
QUANTILES = 100
PATIENTS_PER_QUANTILE = 5  # so that a saved model holds no one's extreme value
MOST_LINKED = 300  # columns; any others are drawn without regard to the rest
MOST_ROWS = 5000  # from which correlations are learned
LEAST_VARIANCE = 0.05  # of any combination of normal scores
BLOCK_VALUES = 1 << 21


@dataclass(frozen=True, eq=False)
class Draws(Imputer):
    """Every patient gets the same `noise`, so a risk depends on nothing else in the file."""

    quantiles: Floats  # a line for each column, evenly spaced and rounded
    linked: Ints
    correlation: Floats  # of the linked columns' normal scores
    noise: Floats  # a line for each draw, of evenly spread normal scores for each column

    def apply(self, x: Floats) -> Floats:
        return self._filled(x, self.noise[:1])[:, 0]

    def versions(self, x: Floats) -> tuple[Floats, Ints | None]:
        incomplete = np.isnan(x).any(axis=1)
        if not incomplete.any():
            return x, None
        drawn = self._filled(x[incomplete], self.noise).reshape(-1, x.shape[1])
        owners = np.flatnonzero(~incomplete), np.flatnonzero(incomplete).repeat(len(self.noise))
        return np.vstack([x[~incomplete], drawn]), np.concatenate(owners)

    @property
    def candidates(self) -> Floats:
        return self.quantiles

    def of_columns(self, columns: Ints) -> "Draws":
        kept = np.isin(self.linked, columns)
        return Draws(
            self.quantiles[columns],
            columns.searchsorted(self.linked[kept]),
            self.correlation[np.ix_(kept, kept)],
            self.noise[:, columns],
        )

    def _filled(self, x: Floats, noise: Floats) -> Floats:
        """Rows by draws by columns."""
        rows, columns = np.nonzero(np.isnan(x))
        filled, places = (
            np.repeat(x[:, None], len(noise), axis=1),
            self.places(self.conditioned(x, noise.T[columns])),
        )
        filled[rows, :, columns] = self.quantiles[columns[:, None], places]
        return filled

    def places(self, scores: Floats) -> Ints:
        """Which of its column's quantiles each normal score stands for."""
        count = self.quantiles.shape[1]
        return np.minimum((ndtr(scores) * count).astype(np.int64), count - 1)

    def conditioned(self, x: Floats, noise: Floats) -> Floats:
        """Normal scores for each blank, row by row, from a line of independent ones for each."""
        blank = np.isnan(x)
        drawn, linked = noise.copy(), blank[:, self.linked]
        lines = np.flatnonzero(np.isin(np.nonzero(blank)[1], self.linked))
        first = np.cumsum(counts := linked.sum(axis=1)) - counts
        pull = normal_scores(x[:, self.linked], self.quantiles[self.linked]) @ self.precision
        for rows, columns in _by_count(linked):
            at = lines[first[rows, None] + np.arange(columns.shape[1])]
            precision = self.precision[columns[:, :, None], columns[:, None]]
            spread = np.linalg.cholesky(precision) @ noise[at]
            drawn[at] = np.linalg.solve(precision, spread - pull[rows[:, None], columns, None])
        return drawn

    @cached_property
    def precision(self) -> Floats:
        return np.linalg.inv(self.correlation).astype(np.float64)


@dataclass(frozen=True)
class Draw(Imputation):
    def impute(self, train: Table) -> tuple[Imputer, Table]:
        """A training row gets one draw, from the very values that other training rows have."""
        random, blank = train.random("draws"), np.isnan(train.x)
        ordered = np.nan_to_num(np.sort(train.x.T, axis=1), copy=False)
        known = len(train) - blank.sum(axis=0)
        count = min(max(len(train) // PATIENTS_PER_QUANTILE, 1), QUANTILES)
        places = (np.arange(count) + 0.5) / count * known[:, None]
        quantiles = np.take_along_axis(ordered, places.astype(np.int64), axis=1)
        measured = ~train.nominal & ~train.ordinal
        quantiles[measured] = coarse(quantiles[measured])
        linked = np.sort(np.argsort(known, kind="stable")[:MOST_LINKED])
        sample = train.x[:: 1 + len(train) // MOST_ROWS, linked]
        even = np.tile(ndtri((np.arange(DRAWS) + 0.5) / DRAWS)[:, None], train.width)
        draws = Draws(
            quantiles, linked, _correlation(sample, quantiles[linked]), random.permuted(even, axis=0)
        )
        if not train.has_blanks:
            return draws, train
        x, (rows, columns) = train.x.copy(), np.nonzero(blank)
        shares = ndtr(draws.conditioned(x, random.normal(size=(len(rows), 1)))[:, 0])
        x[rows, columns] = ordered[columns, (shares * (known[columns] - 1e-6)).astype(np.int64)]
        return draws, replace(train, x=x)


def normal_scores(x: Floats, quantiles: Floats) -> Floats:
    """With mean 0 and SD 1 in the training rows. A blank is 0, and so is a column that hardly varies."""
    count = quantiles.shape[1]
    by_rank = ndtri((np.arange(2 * count + 1) + 1) / (2 * count + 2))
    scores = np.zeros((len(quantiles), len(x)))
    for at, (values, own) in enumerate(zip(x.T, quantiles, strict=True)):
        if own[0] < own[-1]:
            both = np.concatenate([own, values])
            raw = by_rank[own.searchsorted(both, "left") + own.searchsorted(both, "right")]
            raw -= raw[:count].sum() / count
            scores[at] = raw[count:] / np.sqrt(raw[:count] @ raw[:count] / count)
    return np.where(np.isnan(x), 0.0, scores.T.clip(-4, 4))


def _correlation(x: Floats, quantiles: Floats) -> Floats:
    """Each from the rows that have both values, and shrunk as far as those are few for the columns."""
    scores, known = normal_scores(x, quantiles), (~np.isnan(x)).astype(np.float64)
    pairwise = scores.T @ scores / (known.T @ known + 5 + x.shape[1] / 2)
    np.fill_diagonal(pairwise, 1.0)
    variances, directions = np.linalg.eigh(pairwise)
    covariance = (directions * np.maximum(variances, LEAST_VARIANCE)) @ directions.T
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))


def _by_count(blank: Flags) -> Iterator[tuple[Ints, Ints]]:
    """Blocks of rows with equally many blanks, and the columns of each row's blanks."""
    counts = blank.sum(axis=1)
    for count in np.unique(counts[counts > 0]).tolist():
        rows = np.flatnonzero(counts == count)
        for block in np.array_split(rows, 1 + len(rows) * count**2 // BLOCK_VALUES):
            yield block, np.nonzero(blank[block])[1].reshape(len(block), count)

"""Synthetic minority over-sampling, for columns of any type."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Sampler
from cohortbench.methods.resampling.counting import rare_and_common, shortfall
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

BLOCK = 1 << 16  # numbers worked on at once: they stay in the processor's cache


@dataclass(frozen=True)
class Smote(Sampler):
    """SMOTE, SMOTE-NC or SMOTE-N (Chawla et al. 2002), as the columns' types require.

    Returns every row, followed by the synthetic ones. Unlike imbalanced-learn, it finds neighbours on
    standardised columns, and lets the nearest neighbour settle a tie between levels.
    """

    neighbours: int
    balance: float

    def resample(self, train: Table) -> Table:
        rare, common = rare_and_common(train)
        if not (wanted := shortfall(rare, common, self.balance)):
            return train
        near, random = self._near(train, rare), train.random("smote")
        source, pick = np.divmod(random.integers(near.size, size=wanted), near.shape[1])
        sample = train.copies(np.concatenate([np.arange(len(train)), rare[source]]))
        x = sample.x  # a fresh copy, which nothing shares yet
        _move(x[len(train) :], train, rare[near[source, pick]], random.random((wanted, 1)))
        if train.nominal.any():
            x[len(train) :, train.nominal] = commonest(train.x[rare][:, train.nominal], near)[source]
        return replace(sample, x=x)

    def _near(self, train: Table, rare: Ints) -> Ints:
        if len(rare) == 1:
            note("SMOTE copied a patient, as no other in the training split had that outcome.")
            return np.zeros((1, 1), dtype=np.int64)
        if len(rare) <= self.neighbours:
            note(
                f"SMOTE used fewer than {self.neighbours} neighbours, as a training split has so few events."
            )
        return nearest(positions(train, rare), min(self.neighbours, len(rare) - 1))


def positions(train: Table, rare: Ints) -> Floats:
    """Points for the rows of the rarer outcome, whose Euclidean distances are those of SMOTE."""
    if train.nominal.all():
        # With two outcomes, the value difference metric is the distance between the levels' event rates.
        return np.column_stack([_event_rates(codes, train.y)[rare] for codes in train.x.T.astype(np.int64)])
    numbers = train.x.compress(~train.nominal, axis=1)
    numbers -= numbers[0].copy()  # so that a constant column is exactly 0
    numbers -= numbers.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / len(train))
    scaled = numbers[rare] / np.where(spread > 0, spread, 1.0)
    if not train.nominal.any():
        return scaled
    # A difference in level counts as much as the median SD of the numbers that vary among these rows.
    varying = scaled.std(axis=0)[np.ptp(scaled, axis=0) > 0]
    step = float(np.median(varying)) if len(varying) else 1.0
    return np.hstack([scaled, step / np.sqrt(2) * _indicators(train, rare)])


def nearest(points: Floats, count: int) -> Ints:
    """Each point's nearest other points, nearest first."""
    # For one point, the order of squared distances is that of |other|² - 2 point·other: one product.
    left = np.column_stack([-2 * points, np.ones(len(points))])
    right = np.vstack([points.T, np.einsum("ij,ij->i", points, points)])
    near, step = np.empty((len(points), count), dtype=np.int64), max(BLOCK // len(points), 32)
    for start in range(0, len(points), step):
        distances = left[start : start + step] @ right
        each = np.arange(len(distances))
        taken = start + each
        for rank in range(count):
            distances[each, taken] = np.inf
            near[start : start + step, rank] = taken = distances.argmin(axis=1)
    return near


def commonest(codes: Floats, near: Ints) -> Floats:
    """For each row and column, the commonest level among the row's neighbours."""
    level, most = np.empty_like(codes), np.zeros(codes.shape, dtype=np.int64)
    votes = codes.astype(np.int32)[near.T]
    for vote in votes:
        support = (votes == vote).sum(axis=0)
        np.copyto(level, vote, where=support > most)
        np.maximum(most, support, out=most)
    return level


def _move(made: Floats, train: Table, partner: Ints, gap: Floats) -> None:
    """Move each copied row, in place, the fraction `gap` of the way to its partner."""
    ordinal, step = np.flatnonzero(train.ordinal), max(BLOCK // train.width, 1)
    for start in range(0, len(made), step):
        block = slice(start, start + step)
        rows, towards = made[block], train.x[partner[block]]
        nearer = np.where(gap[block] < 0.5, rows[:, ordinal], towards[:, ordinal])
        towards -= rows
        towards *= gap[block]
        rows += towards
        rows[:, ordinal] = nearer


def _event_rates(codes: Ints, y: Ints) -> Floats:
    return np.bincount(codes, y)[codes] / np.bincount(codes)[codes]


def _indicators(train: Table, rare: Ints) -> Floats:
    levels = train.levels[train.nominal]
    codes = train.x[rare][:, train.nominal].astype(np.int64) + np.cumsum(levels) - levels
    present = np.cumsum(np.bincount(codes.ravel()) > 0)
    indicators = np.zeros((len(rare), present[-1]))
    np.put_along_axis(indicators, present[codes] - 1, 1.0, axis=1)
    return indicators

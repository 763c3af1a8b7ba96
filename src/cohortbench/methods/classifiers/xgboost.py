"""Gradient-boosted trees (Chen and Guestrin 2016), with the defaults and results of `XGBClassifier`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared, Transform
from cohortbench.methods.classifiers.xgboost_library import Booster, Rows
from cohortbench.methods.coded import kept_as_codes
from cohortbench.methods.encoding import encode
from cohortbench.methods.table import Table
from cohortbench.specs.declare import Ability

_LEAST_SAVING = 30  # cells left out per row, below which `Thinned` gains nothing


@dataclass(frozen=True, eq=False)
class Thinned(Transform):
    """Blanks out the commoner value of two-valued `columns`, because XGBoost spends no time on blanks.

    Such a column has one possible split either way, so the trees are the same. As in the dense layout, a
    value counts as the higher one unless it is below `high`.
    """

    columns: Ints
    high: Floats
    high_is_rare: Flags

    def apply(self, x: Floats) -> Floats:
        x = x.copy()
        is_low = x[:, self.columns].astype(np.float32) < self.high
        x[:, self.columns] = np.where(is_low != self.high_is_rare, 1.0, np.nan)
        return x


@dataclass(frozen=True, eq=False)
class Boosted(Model):
    booster: Booster
    nbytes: int
    levels: Ints | None = None  # of the columns that it is given as codes

    def score(self, x: Floats) -> Floats:
        if self.levels is None or not len(x):
            return self.booster.predict(x)
        return self.booster.predict_rows(Rows(x, self.levels))

    def gains(self, width: int) -> Floats:
        """For each column that it is given."""
        widths = np.ones(width, dtype=np.int64) if self.levels is None else self.levels.clip(min=1)
        return np.add.reduceat(self.booster.gains(widths.sum()), widths.cumsum() - widths)

    def state(self) -> dict[str, Any]:
        return {"booster": self.booster.to_bytes(), "levels": self.levels}

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        return cls(Booster.from_bytes(state["booster"]), len(state["booster"]), state.get("levels"))


@dataclass(frozen=True)
class XGBoost(Classifier):
    rounds: int
    depth: int
    rate: float
    min_child_weight: float
    subsample: float
    column_share: float
    l2: float

    def can(self, ability: Ability) -> bool:
        # Subsampling would keep or drop all the copies of a row together.
        return super().can(ability) and (ability != "counts" or self.subsample == 1)

    def fit(self, train: Table) -> Model:
        coded = kept_as_codes(train)
        encoder, z = encode(replace(train, levels=train.levels * ~coded) if coded.any() else train, "none")
        levels = (train.levels * coded)[encoder.source] if coded.any() else None
        if (thinned := _thinned(z, levels)) is None:
            return Prepared(encoder, self._boosted(z, levels, train))
        return Prepared(encoder, Prepared(thinned, self._boosted(thinned.apply(z), levels, train)))

    def _boosted(self, z: Floats, levels: Ints | None, train: Table) -> Boosted:
        rows = Rows(z, levels, label=train.y, weight=train.weights)
        settings = {
            "objective": "binary:logistic",
            "max_depth": self.depth,
            "eta": self.rate,
            "min_child_weight": self.min_child_weight,
            "subsample": self.subsample,
            "colsample_bytree": self.column_share,
            "lambda": self.l2,
            "seed": train.seed_for("xgboost"),
        }
        booster = Booster(settings, rows)
        booster.boost(rows, range(self.rounds))
        nbytes = 20_000 + self.rounds * (1000 + 100 * min(2**self.depth, len(z) // 20))
        return Boosted(booster.first(self.rounds), nbytes, levels)


def _thinned(z: Floats, levels: Ints | None) -> Thinned | None:
    single = z.astype(np.float32)  # as XGBoost reads it
    high = single.max(axis=0)
    highs, lows = (
        np.count_nonzero(single == high, axis=0),
        np.count_nonzero(single == single.min(axis=0), axis=0),
    )
    columns = np.flatnonzero((highs + lows == len(z)) & (True if levels is None else levels == 0))
    if levels is None and np.maximum(highs, lows)[columns].sum() < _LEAST_SAVING * len(z):
        return None
    return Thinned(columns, high[columns].astype(np.float64), (highs < lows)[columns])

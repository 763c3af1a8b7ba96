"""Gradient-boosted trees (Chen and Guestrin 2016), with the defaults and results of `XGBClassifier`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost

from cohortbench.methods.base import Classifier, Model, Prepared, Transform
from cohortbench.methods.encoding import encode
from cohortbench.methods.sharing import is_sharing
from cohortbench.methods.table import Flags, Floats, Ints, Table
from cohortbench.plan.specs.declare import Ability

_LEAST_SAVING = 30  # cells left out per row, below which `Thinned` gains nothing


class _Rows(xgboost.DMatrix):
    """Columns have no names here. Saying so in Python spares every round its calls to ask the library."""

    feature_names = feature_types = None


class _Booster(xgboost.Booster):
    feature_names = feature_types = None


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
    booster: xgboost.Booster
    nbytes: int

    def score(self, x: Floats) -> Floats:
        return self.booster.inplace_predict(x, validate_features=False).astype(np.float64)

    def state(self) -> dict[str, Any]:
        return {"booster": bytes(self.booster.save_raw("ubj"))}

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        return cls(_Booster({"nthread": 1}, model_file=bytearray(state["booster"])), len(state["booster"]))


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
        encoder, z = encode(train, "none")
        if (thinned := _thinned(z)) is None:
            return Prepared(encoder, self._boosted(z, train))
        return Prepared(encoder, Prepared(thinned, self._boosted(thinned.apply(z), train)))

    def _boosted(self, z: Floats, train: Table) -> Boosted:
        rows = _Rows(z, train.y, weight=train.weights, nthread=1)
        settings = {
            "objective": "binary:logistic",
            "nthread": 1,
            "max_depth": self.depth,
            "eta": self.rate,
            "min_child_weight": self.min_child_weight,
            "subsample": self.subsample,
            "colsample_bytree": self.column_share,
            "lambda": self.l2,
            "seed": train.seed_for("xgboost"),
        }
        booster = _Booster(settings, [rows])
        for round_ in range(self.rounds):
            booster.update(rows, round_)
        if is_sharing():
            # Training leaves the rows and megabytes of histograms in the booster. Freeing them costs 2 ms.
            booster.reset()
        return Boosted(booster, 20_000 + self.rounds * (1000 + 100 * min(2**self.depth, len(z) // 20)))


def _thinned(z: Floats) -> Thinned | None:
    single = z.astype(np.float32)  # as XGBoost reads it
    high = single.max(axis=0)
    highs, lows = (
        np.count_nonzero(single == high, axis=0),
        np.count_nonzero(single == single.min(axis=0), axis=0),
    )
    columns = np.flatnonzero(highs + lows == len(z))
    if np.maximum(highs, lows)[columns].sum() < _LEAST_SAVING * len(z):
        return None
    return Thinned(columns, high[columns].astype(np.float64), (highs < lows)[columns])

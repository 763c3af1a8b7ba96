"""Gradient-boosted trees (Chen and Guestrin 2016), with the defaults and results of `XGBClassifier`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost

from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.encoding import encode
from cohortbench.methods.table import Floats, Table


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
        booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(state["booster"]))
        return cls(booster, len(state["booster"]))


@dataclass(frozen=True)
class XGBoost(Classifier):
    rounds: int
    depth: int
    rate: float
    min_child_weight: float
    subsample: float
    column_share: float
    l2: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train, "none")
        rows = xgboost.DMatrix(z, train.y, weight=train.weights, nthread=1)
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
        booster = xgboost.Booster(settings, [rows])
        for round_ in range(self.rounds):
            booster.update(rows, round_)
        return Prepared(encoder, Boosted(booster, 3000 * self.rounds))

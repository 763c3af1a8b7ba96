"""Gradient-boosted trees on Cox's partial likelihood: XGBoost's `survival:cox`."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.xgboost import Boosted
from cohortbench.methods.classifiers.xgboost_library import Booster, Rows
from cohortbench.methods.encoding import encode_commonest
from cohortbench.methods.formula import Formula
from cohortbench.methods.sums import Boosting, Sum, Sums
from cohortbench.methods.survival.hazards import fit_hazards
from cohortbench.methods.table import Table
from cohortbench.outcomes import FollowUp


@dataclass(frozen=True, eq=False)
class BoostedHazard(Boosted):
    def score(self, x: Floats) -> Floats:
        return self.booster.predict(x, margin=True)

    def formula(self, given: Sums) -> Formula:
        return Formula((Sum(interactions=(Boosting(1.0, given, (self.booster.written_out(),)),)),))


@dataclass(frozen=True)
class XGBoostCox(Classifier):
    rounds: int
    depth: int
    rate: float
    subsample: float

    def fit(self, train: Table) -> Model:
        assert isinstance(train.outcome, FollowUp)
        encoder, z = encode_commonest(train)
        ranks = np.unique(train.outcome.time, return_inverse=True)[1] + 1  # a label of 0 could have no sign
        settings = {
            "objective": "survival:cox",
            "max_depth": self.depth,
            "eta": self.rate,
            "subsample": self.subsample,
        }
        settings |= {"min_child_weight": 3, "max_bin": 64, "base_score": 1, "seed": train.seed_for("xgboost")}

        def boosted(ended: Flags) -> tuple[Model, Floats]:
            booster = Booster(settings, rows := Rows(z, label=np.where(ended, ranks, -ranks)))
            booster.boost(rows, range(self.rounds))
            return BoostedHazard(booster.first(self.rounds), 3000 * self.rounds), booster.predict_rows(
                rows, margin=True
            )

        return Prepared(encoder, fit_hazards(train, boosted))

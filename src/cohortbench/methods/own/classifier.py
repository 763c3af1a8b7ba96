"""A user's own classifier."""

import inspect
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.encoding import encode
from cohortbench.methods.own.loading import Own, construct, dense, tags
from cohortbench.methods.table import Table
from cohortbench.specs.declare import Ability


@dataclass(frozen=True, eq=False)
class OwnModel(Model):
    estimator: Any
    positive_only: bool
    nbytes: ClassVar[int] = sys.maxsize  # its size cannot be known, so the memo must not keep it

    def score(self, x: Floats) -> Floats:
        x = np.maximum(x, 0.0) if self.positive_only else x
        if hasattr(self.estimator, "predict_proba"):
            return dense(self.estimator.predict_proba(x)).reshape(len(x), -1)[:, -1].copy()
        if hasattr(self.estimator, "decision_function"):
            return dense(self.estimator.decision_function(x)).reshape(len(x))
        return 2 * dense(self.estimator.predict(x)).reshape(len(x)) - 1


@dataclass(frozen=True)
class OwnClassifier(Own, Classifier):
    """Gets indicators and standardised numbers, or values in [0, 1] if it takes no negative ones."""

    @cached_property
    def _unfitted(self) -> Any:
        return construct(self.name, self.settings)

    def can(self, ability: Ability) -> bool:
        if ability == "probabilities":
            return hasattr(self._unfitted, "predict_proba")
        return ability == "weights" and "sample_weight" in inspect.signature(self._unfitted.fit).parameters

    def fit(self, train: Table) -> Model:
        estimator = self.estimator(train)
        positive_only = bool((declared := tags(estimator)) and declared.input_tags.positive_only)
        encoder, z = encode(train, "range" if positive_only else "standard")
        weights = {} if train.weights is None else {"sample_weight": train.weights.copy()}
        # Copies, because other cells share these arrays and the class may write to them.
        estimator.fit(z.copy(), train.y.copy(), **weights)
        return Prepared(encoder, OwnModel(estimator, positive_only))

    def importance(self, train: Table) -> Floats | None:
        fitted: Any = self.fit(train)
        for attribute in ("feature_importances_", "coef_"):
            worth = getattr(fitted.model.estimator, attribute, None)
            if worth is not None and np.size(worth) == len(fitted.transform.source):
                return np.bincount(fitted.transform.source, np.abs(dense(worth)).ravel()).astype(np.float64)
        return None

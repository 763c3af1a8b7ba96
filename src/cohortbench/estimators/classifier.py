"""A classifier, with its resampling, tuning and calibration, as a scikit-learn estimator."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from cohortbench.arrays import Floats
from cohortbench.estimators.fitting import Estimator
from cohortbench.estimators.learned import linear_terms, names_of, shares_of_gain
from cohortbench.estimators.outcomes import read_weights
from cohortbench.estimators.parameters import chosen
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Imputed
from cohortbench.methods.build import build_learner
from cohortbench.methods.sharing import Memo, sharing
from cohortbench.specs.choices import Choice
from cohortbench.specs.declare import Option, method

RESAMPLING = method("resampling", "none", "How imbalance is handled, inside any inner folds")
MEMO_BYTES = 128 << 20


def _gives_probabilities(estimator: "CohortClassifier") -> bool:
    if estimator.__sklearn_is_fitted__():
        return estimator._probabilities
    classifier, resampling = estimator._choices()
    return build_learner(classifier, resampling).can("probabilities")


class CohortClassifier(ClassifierMixin, Estimator):
    """Made by `cohortbench.classifier`. After `fit` it has:

    - `classes_`, `n_features_in_` and, for a DataFrame, `feature_names_in_`
    - `cut_`: the risk or margin of the event above which `predict` gives the event
    - `best_params_`: the options that `tune` chose
    - `coef_` and `intercept_`, if it is linear: a Series by name, in the columns' own units
    - `feature_importances_`, if it is not and has a measure of its own: a Series by name
    - `model_`: the fitted model, which scores coded rows
    - `notes_`: what a cell would list as its warnings
    """

    axis = "classifier"

    def _extras(self) -> dict[str, Option]:
        return {"resampling": RESAMPLING, **super()._extras()}

    def _choices(self) -> list[Choice]:
        return [self._choice(), chosen("resampling", self.resampling)]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same `groups` value stay on one side of every inner split."""
        choices = self._verified()
        train = self._table(choices, X, y, groups)
        if (weights := read_weights(sample_weight, len(train))) is not None:
            train = replace(train, weights=weights).rows(np.flatnonzero(weights))
        classifier, resampling = choices
        learner = build_learner(classifier, resampling)
        self.classes_, self.cut_ = self._labels.classes, learner.cut
        self._probabilities = learner.can("probabilities")
        # Only tuning asks for a stage twice; otherwise a memo would cost the time to hash every table.
        with self._noting(), sharing(Memo(MEMO_BYTES) if len(learner.candidates) > 1 else None):
            imputer, train = self._imputed(choices, train, learner.candidates[0])
            learner = replace(learner, blanks=imputer is None)
            model = stages.fit(train, learner)
            self.model_ = model if imputer is None else Imputed(imputer, model)
            best = classifier.candidates()[learner.candidates.index(tuned := learner.chosen(train))]
            self.best_params_ = {key: getattr(value, "label", value) for key, value in best.given}
        # Measuring costs another fit, so it waits until it is asked for.
        measures = type(tuned).importance is not Classifier.importance and not classifier.is_own
        self._measure: Callable[[], Floats | None] | None = (
            partial(replace(learner, candidates=(tuned,)).importance, train) if measures else None
        )
        return self

    @property
    def coef_(self) -> pd.Series:
        """Of the log odds, or the margin, of `classes_[1]`. A level's is against the column's first."""
        return self._linear()[1]

    @property
    def intercept_(self) -> float:
        return self._linear()[0]

    @cached_property
    def feature_importances_(self) -> pd.Series:
        """What the selector `importance` ranks by; for XGBoost, each column's share of the gain."""
        check_is_fitted(self)
        if hasattr(self, "coef_"):
            raise AttributeError
        if (found := self._measure() if self._measure else shares_of_gain(self.model_)) is None:
            raise AttributeError
        return pd.Series(found, names_of(self._header))

    def _linear(self) -> tuple[float, pd.Series]:
        check_is_fitted(self)
        if (found := linear_terms(self.model_, self._header)) is None:
            raise AttributeError
        return found if self._labels.event else (-found[0], -found[1])

    def __getstate__(self) -> dict[str, Any]:
        """With the importances in place of the training rows, which must not travel with a model."""
        if vars(self).get("_measure") is None:
            return super().__getstate__()
        hasattr(self, "feature_importances_")  # which caches them
        return super().__getstate__() | {"_measure": None}

    def predict(self, X: Any) -> NDArray[Any]:
        is_event = self._scores(X) > self.cut_
        return self._labels.written(is_event.astype(np.int64))

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """One column per label, in the order of `classes_`."""
        risk = self._scores(X)
        return np.column_stack([1 - risk, risk] if self._labels.event else [risk, 1 - risk])

    @available_if(lambda estimator: not _gives_probabilities(estimator))
    def decision_function(self, X: Any) -> Floats:
        """A margin, positive for `classes_[1]`."""
        margin = self._scores(X)
        return margin if self._labels.event else -margin

    def __getattr__(self, key: str) -> Any:
        if key == "predict_proba":
            raise AttributeError(
                f"{self.name} gives margins, not risks. Use decision_function, or add calibrate='platt'."
            )
        if key in ("coef_", "intercept_", "feature_importances_"):
            check_is_fitted(self)
            raise AttributeError(
                f"This {self.name} has no {key}. Linear models have coef_; additive, cart, random_forest and "
                "xgboost have feature_importances_. For any other, use scikit-learn's permutation_importance."
            )
        return super().__getattr__(key)

    def _scores(self, rows: Any) -> Floats:
        check_is_fitted(self)
        return self.model_.score(self._header.new_rows(rows))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False  # the mixin resets it
        return tags

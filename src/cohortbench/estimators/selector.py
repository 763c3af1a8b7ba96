"""A selector as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from cohortbench.errors import UserError
from cohortbench.estimators.fitting import Estimator
from cohortbench.estimators.frames import as_frame
from cohortbench.estimators.parameters import chosen
from cohortbench.methods import stages
from cohortbench.methods.build import build
from cohortbench.specs.choices import Choice

UNSUPERVISED = ("pca", "none")


class CohortSelector(TransformerMixin, Estimator):
    """Made by `cohortbench.selector`. After `fit` it has:

    - `n_features_in_` and, for a DataFrame, `feature_names_in_`
    - `scores_`: from a selector that scores the columns, one value each in column order, higher for better
    - `details_`: what the report's figures show, such as the score at each size
    - `notes_`: what a cell would list as its warnings
    """

    axis = "selector"

    def _choices(self) -> list[Choice]:
        # There is no cell here whose methods `same` could stand for.
        stand_ins = chosen("classifier", "logistic"), chosen("resampling", "none")
        return [self._choice().within({each.axis: each for each in stand_ins})]

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Rows with the same `groups` value stay on one side of every inner split."""
        if y is None and self.name in UNSUPERVISED:
            y = np.arange(len(as_frame(X))) % 2  # a table has outcomes, though these two never look at them
        choices = self._verified()
        train = self._table(choices, X, y, groups)
        selector = build(choices[0])
        with self._noting():
            imputer, filled = self._imputed(choices, train, selector) if train.has_blanks else (None, train)
            self._selection = selection = stages.select(filled, selector)
            self._made = 0
            if selection.projection is not None:
                # New columns cannot be made from blanks.
                self._imputer = imputer or self._imputation().impute(train)[0]
                self._made = selection.projection.apply(self._imputer.apply(train.x[:1])).shape[1]
            if selection.scores is not None:
                self.scores_ = selection.scores.copy()
            self.details_ = dict(selection.details)
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns as they are, blanks and dtypes included, followed by any new ones."""
        check_is_fitted(self)
        frame = self._header.aligned(X)
        kept = frame.take(self._selection.columns, axis=1)
        if self._selection.projection is not None:
            made = self._selection.projection.apply(self._imputer.apply(self._header.new_rows(X)))
            kept = pd.concat([kept, pd.DataFrame(made, frame.index, self._new_names())], axis=1)
        return kept if isinstance(X, pd.DataFrame) else kept.to_numpy(copy=True)

    def get_support(self, indices: bool = False) -> NDArray[Any]:
        """Which of the original columns `transform` keeps: none, after `pca`."""
        check_is_fitted(self)
        columns = self._selection.columns
        return columns.copy() if indices else np.isin(np.arange(self.n_features_in_), columns)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        known = getattr(self, "feature_names_in_", None)
        names = known if input_features is None else np.asarray(input_features, dtype=object)
        if names is None:
            names = np.array([f"x{at}" for at in range(self.n_features_in_)], dtype=object)
        if len(names) != self.n_features_in_ or (known is not None and not np.array_equal(names, known)):
            raise UserError("input_features must be the names of the columns that fit was given.")
        return np.array([*names[self._selection.columns], *self._new_names()], dtype=object)

    def _new_names(self) -> list[str]:
        return [f"component_{number}" for number in range(1, self._made + 1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.name not in UNSUPERVISED
        return tags

"""A way of resampling as an imbalanced-learn sampler."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from cohortbench.errors import UserError
from cohortbench.estimators.fitting import Estimator
from cohortbench.estimators.parameters import chosen
from cohortbench.methods import stages
from cohortbench.methods.base import Sampler
from cohortbench.methods.build import build
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table
from cohortbench.specs.choices import Choice
from cohortbench.specs.declare import Option, method

CLASSIFIER = method("classifier", "logistic", "The classifier whose bags estimate each row's risk")
MAX_VALUES = 100_000_000


class CohortResampler(Estimator):
    """Made by `cohortbench.resampler`. A sampler can hand nothing but rows to the next step, so:

    - `class_weight` repeats rows in proportion to their weights;
    - `metacost` returns the rows with the labels that bags of its `classifier` give them;
    - `threshold` returns them unchanged, sets `cut_`, and warns that no later step applies it.

    `cohortbench.classifier(name, resampling=...)` applies each exactly as the workflow does. After fitting,
    `sample_indices_` has the position of the patient that each returned row was made from.
    """

    axis = "resampling"

    def _extras(self) -> dict[str, Option]:
        return {**({"classifier": CLASSIFIER} if self.name == "metacost" else {}), **super()._extras()}

    def _choices(self) -> list[Choice]:
        return [self._choice(), chosen("classifier", getattr(self, "classifier", "majority"))]

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        self.fit_resample(X, y, groups)
        return self

    def fit_resample(self, X: Any, y: Any, groups: Any = None) -> tuple[Any, Any]:
        """New rows and labels, in the form and dtypes of the given ones. A DataFrame gets a fresh index."""
        choices = self._verified()
        train = self._table(choices, X, y, groups)
        resampling, classifier = map(build, choices)
        with self._noting():
            train = self._imputed(choices, train, resampling)[1] if train.has_blanks else train
            self.sample_indices_ = np.arange(len(train))
            if isinstance(resampling, Sampler):
                # Rows keep the group of their source, so groups of one row each trace where they came from.
                traced = replace(train, groups=self.sample_indices_)
                sample = _unweighted(stages.resample(traced, resampling, classifier))
                self.sample_indices_ = np.asarray(sample.groups)
            else:
                sample = stages.resample(train, resampling, classifier)
            if sample.y.min() == sample.y.max():
                note(f"{self.name} gave every row the same label.")
            if self.name == "threshold":
                self.cut_ = resampling.cut(probabilities=True)
                note(
                    f"threshold changes no row, and no later step applies its cut-off of {self.cut_:.3g}. "
                    "Pass it to cohortbench.classifier(name, resampling=...), or compare risks with its cut_."
                )
        labels = self._labels.written(sample.y)
        rows = self._header.decoded(sample.x.copy() if sample.x is train.x else sample.x, like=X)
        return rows, pd.Series(labels, name=y.name).astype(y.dtype) if isinstance(y, pd.Series) else labels

    def __sklearn_tags__(self) -> Any:
        return replace(super().__sklearn_tags__(), estimator_type="sampler")


def _unweighted(sample: Table) -> Table:
    """Weights as copies: the lightest rows once, and random ones once more to make up a fraction."""
    if sample.weights is None:
        return sample
    copies = sample.weights / sample.weights.min()
    if copies.sum() * sample.width > MAX_VALUES:
        raise UserError(
            f"As repeated rows these weights make {copies.sum():,.0f} rows, past the limit of {MAX_VALUES:,} "
            "values. Use cohortbench.classifier(name, resampling=...), which repeats nothing."
        )
    return sample.repeated(copies, "class_weight")

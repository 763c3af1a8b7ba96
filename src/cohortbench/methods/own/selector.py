"""A user's own selector or transformer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Selection, Selector, Transform
from cohortbench.methods.encoding import Encoder, encode
from cohortbench.methods.own.loading import Own, dense
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class OwnProjection(Transform):
    encoder: Encoder
    estimator: Any
    width: int

    @property
    def nbytes(self) -> int:
        """Roughly, for the memo."""
        return sum(getattr(value, "nbytes", 0) for value in getattr(self.estimator, "__dict__", {}).values())

    def apply(self, x: Floats) -> Floats:
        return dense(self.estimator.transform(self.encoder.apply(x))).reshape(len(x), -1)


@dataclass(frozen=True)
class OwnSelector(Own, Selector):
    """With `get_support` it keeps original columns; any other transformer makes new ones.

    A selector gets one unscaled column per original one, nominal ones as codes, so that it keeps or drops
    each whole and its `k` counts what the built-in selectors count. A transformer gets indicators and
    standardised numbers, as `pca` does.
    """

    def select(self, train: Table) -> Selection:
        estimator = self.estimator(train)
        # Copies, because other cells share these arrays and the class may write to them.
        if not hasattr(estimator, "get_support"):
            encoder, z = encode(train)
            estimator.fit(z.copy(), train.y.copy())
            width = dense(estimator.transform(z[:1].copy())).size
            return Selection(np.arange(0), OwnProjection(encoder, estimator, width))
        estimator.fit(train.x.copy(), train.y.copy())
        support = np.asarray(estimator.get_support())
        columns = np.unique(np.arange(train.width)[support]) if support.size else np.arange(0)
        return Selection(columns, scores=_scores(estimator, train.width))


def _scores(estimator: Any, width: int) -> Floats | None:
    scores = getattr(estimator, "scores_", None)
    if scores is None or np.shape(scores) != (width,):
        return None
    # scikit-learn scores a constant column NaN, and one that separates the outcomes infinity.
    scores = dense(scores)
    finite = scores[np.isfinite(scores)]
    lowest = finite.min(initial=0.0)
    return np.nan_to_num(scores, nan=lowest, neginf=lowest, posinf=finite.max(initial=0.0) + 1)

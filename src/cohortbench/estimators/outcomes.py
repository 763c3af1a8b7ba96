"""A user's labels, weights and groups, as a table holds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from cohortbench.arrays import Floats, Ints
from cohortbench.errors import UserError

_EVIDENT = (["0", "1"], ["0.0", "1.0"], ["-1", "1"], ["-1.0", "1.0"], ["false", "true"], ["no", "yes"])


@dataclass(frozen=True, eq=False)
class ClassLabels:
    classes: NDArray[Any]  # sorted, as scikit-learn has them
    event: int  # the position of the event among them

    def written(self, y: Ints) -> NDArray[Any]:
        return self.classes[y if self.event else 1 - y]


def read_labels(y: Any, rows: int, positive: Any = None, costs: bool = False) -> tuple[ClassLabels, Ints]:
    """The two labels, and 1 for each event. Where `costs` depend on which is the event, none is guessed."""
    if y is None:
        raise UserError("This estimator requires y to be passed, but the target y is None.")
    if pd.isna(np.asarray(y, dtype=None if hasattr(y, "dtype") else object)).any():
        raise UserError("y has blanks. Leave out the rows without an outcome.")
    # Through a list, nullable and categorical labels get their natural dtype.
    values = np.array(y.tolist()) if isinstance(y, pd.Series) and not isinstance(y.dtype, np.dtype) else y
    plain = isinstance(values, np.ndarray | pd.Series) and values.ndim == 1 and values.dtype.kind in "biu"
    values = _per_row(np.asarray(values) if plain else column_or_1d(values, warn=True), "y", rows)
    classes = np.unique(values)
    if len(classes) == 1:
        raise UserError(f"y has only one class, '{classes[0]}'. Both outcomes are needed.")
    if len(classes) > 2:
        kind = (
            "continuous"
            if classes.dtype.kind == "f" and (classes != np.rint(classes)).any()
            else "multiclass"
        )
        raise UserError(f"Only binary classification is supported, but y is {kind}: {len(classes):,} values.")
    labels, written = classes.tolist(), [str(label) for label in classes.tolist()]
    if positive is not None and positive not in labels:
        raise UserError(f"positive is {positive!r}, but the labels are {labels[0]!r} and {labels[1]!r}.")
    if positive is None and costs and [label.lower() for label in written] not in _EVIDENT:
        raise UserError(
            f"A cost ratio needs to know which label is the event: add positive={labels[0]!r} or "
            f"positive={labels[1]!r}."
        )
    event = 1 if positive is None else labels.index(positive)
    return ClassLabels(classes, event), (values == classes[event]).astype(np.int64)


def read_weights(weights: Any, rows: int) -> Floats | None:
    if weights is None:
        return None
    values = _per_row(np.array(weights, dtype=np.float64), "sample_weight", rows)
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise UserError("sample_weight must be finite and not negative, and not every weight may be zero.")
    return values


def read_groups(groups: Any, rows: int) -> Ints | None:
    if groups is None:
        return None
    codes = pd.factorize(_per_row(np.asarray(groups), "groups", rows))[0].astype(np.int64)
    if codes.min() < 0:
        raise UserError("groups has blanks. Give every row its patient's ID.")
    return codes


def _per_row(values: NDArray[Any], name: str, rows: int) -> NDArray[Any]:
    if values.shape != (rows,):
        raise UserError(
            f"{name} must have one value for each of the {rows:,} rows; its shape is {values.shape}."
        )
    return values

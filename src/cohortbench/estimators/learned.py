"""What a fitted classifier has learned, under the names of the user's columns."""

import numpy as np
import pandas as pd

from cohortbench.arrays import Floats
from cohortbench.estimators.frames import Header
from cohortbench.methods.base import Model
from cohortbench.methods.classifiers.xgboost import Boosted
from cohortbench.methods.encoding import Encoder
from cohortbench.methods.formula import Bounds, Logistic
from cohortbench.methods.parts import parts
from cohortbench.methods.sums import NoFormula, Sum


def names_of(header: Header) -> pd.Index:
    """Those of an array's columns are scikit-learn's."""
    return pd.Index([f"x{at}" for at in range(len(header.levels))]) if header.names is None else header.names


def linear_terms(model: Model, header: Header) -> tuple[float, pd.Series] | None:
    """The intercept and coefficients of the log odds or margin, if that is linear."""
    try:
        formula = model.formula(
            [Sum.of_column(*each) for each in enumerate(header.levels.tolist())]
        ).equation()
    except NoFormula:
        return None
    if not all(isinstance(step, Logistic | Bounds) for step in formula.steps):
        return None
    whole, names, found = formula.sums[0].from_first_levels(), names_of(header), {}
    for term in whole.terms:
        if term.shape not in ("line", "levels") or isinstance(at := term.source, Sum):
            return None
        if term.shape == "line":
            found[names[at]] = term.values[0]
        else:
            levels = (f"{names[at]} = {level}" for level in header.categories[at][1:])
            found |= dict(zip(levels, term.values[1:], strict=True))
    return whole.intercept, pd.Series(found, dtype=np.float64)


def shares_of_gain(model: Model) -> Floats | None:
    """For boosted trees, each column's share of the fall in loss over all splits."""
    *transforms, last = parts(model)
    encoder = next((each for each in transforms if isinstance(each, Encoder)), None)
    if encoder is None or not isinstance(last, Boosted):
        return None
    gains = np.bincount(encoder.source, last.gains(len(encoder.source)))
    return gains / (gains.sum() or 1.0)

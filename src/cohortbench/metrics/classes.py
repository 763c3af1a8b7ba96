"""The four counts of predicted classes against outcomes."""

from functools import partial

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints


def _count(outcome: int, predicted: bool, y: Ints, called: Flags, weights: Floats | None = None) -> float:
    rows = (y == outcome) & (called if predicted else ~called)
    return float(np.count_nonzero(rows) if weights is None else weights[rows].sum())


tp, fp = partial(_count, 1, True), partial(_count, 0, True)
fn, tn = partial(_count, 1, False), partial(_count, 0, False)

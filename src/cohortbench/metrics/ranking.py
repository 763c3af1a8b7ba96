"""Measures of how well scores order patients."""

import numpy as np
from numpy.typing import NDArray


def auc(y: NDArray[np.int64] | NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """The area under the ROC curve, ties counting half. NaN unless both outcomes are present."""
    events, others = scores[y == 1], np.sort(scores[y == 0])
    if not len(events) or not len(others):
        return np.nan
    beaten = others.searchsorted(events, "left").sum() + others.searchsorted(events, "right").sum()
    return float(beaten / (2 * len(events) * len(others)))


def average_precision(y: NDArray[np.int64], scores: NDArray[np.float64]) -> float:
    """The mean, over events, of the precision at that event's score. NaN without an event."""
    events = np.sort(scores[y == 1])
    if not len(events):
        return np.nan
    found = len(events) - events.searchsorted(events)
    called = len(scores) - np.sort(scores).searchsorted(events)
    return float((found / called).sum() / len(events))

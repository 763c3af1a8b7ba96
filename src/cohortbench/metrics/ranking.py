"""Measures of how well scores order patients. Without `weights` every row counts once."""

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints


def auc(y: Ints | Flags, scores: Floats, weights: Floats | None = None) -> float:
    """The area under the ROC curve, ties counting half. NaN unless both outcomes are present."""
    event = y == 1
    if not 0 < np.count_nonzero(event) < len(y):
        return np.nan
    beaten, rivals = _beaten(scores, event, weights)
    own = np.ones(len(beaten)) if weights is None else weights[event]
    return float(beaten @ own / (own.sum() * rivals))


def auc_influence(y: Ints, scores: Floats, weights: Floats | None = None) -> tuple[float, Floats]:
    """The AUC, and each row's signed part in its error: their squares add up to DeLong's variance.

    DeLong et al. 1988, from sorted scores in O(n log n).
    """
    influence, area = np.zeros(len(y)), auc(y, scores, weights)
    for side, sign in ((y == 1, 1), (y != 1, -1)) if not np.isnan(area) else ():
        beaten, rivals = _beaten(sign * scores, side, weights)
        own = np.ones(len(beaten)) if weights is None else weights[side]
        unbiased = np.sqrt(len(own) / max(len(own) - 1, 1))
        influence[side] = (beaten / rivals - area) * own / own.sum() * unbiased
    return area, influence


def average_precision(y: Ints, scores: Floats, weights: Floats | None = None) -> float:
    """The mean, over events, of the precision at that event's score. NaN without an event."""
    event = y == 1
    if not event.any():
        return np.nan
    own = None if weights is None else weights[event]
    found, called = (
        _weight_below(-scores[event], -rows, among)[1]
        for rows, among in ((scores[event], own), (scores, weights))
    )
    return float(np.average(found / called, weights=own))


def _beaten(scores: Floats, side: Flags, weights: Floats | None) -> tuple[Floats, float]:
    """For each row of one side, the weight of the other side's rows that it outscores; and of all of them."""
    theirs = None if weights is None else weights[~side]
    below, up_to = _weight_below(scores[side], others := scores[~side], theirs)
    return (below + up_to) / 2, len(others) if theirs is None else theirs.sum()


def _weight_below(points: Floats, scores: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """For each point, the weight of the scores below it, and of those up to it."""
    ordered = np.sort(scores)
    below, up_to = ordered.searchsorted(points, "left"), ordered.searchsorted(points, "right")
    if weights is None:
        return below.astype(np.float64), up_to.astype(np.float64)
    totals = np.append(0.0, weights[np.argsort(scores)].cumsum())
    return totals[below], totals[up_to]

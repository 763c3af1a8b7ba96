"""Uno's concordance up to the horizon (Uno et al. 2011; with competing events, Wolbers et al. 2014)."""

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.outcomes import CENSORED, COMPETING, FollowUp


def concordance(outcome: FollowUp, scores: Floats, weights: Floats) -> float:
    """The chance that of two patients, the one with the earlier event has the higher score.

    NaN without a pair.

    `weights` are those for censoring. A patient who had a competing event never has the event.
    """
    event, ranks = outcome.event == 1, np.unique(scores, return_inverse=True)[1]
    # At one time, the censored are later than the events.
    times = 2 * np.unique(outcome.time, return_inverse=True)[1] + (outcome.status == CENSORED)
    later = _pairs(times, ranks, event, np.ones(len(ranks))) @ weights[event] ** 2
    ruled_out = weights * (outcome.status == COMPETING)
    earlier = (
        _pairs(times.max() - times + (outcome.status == COMPETING), ranks, event, ruled_out) @ weights[event]
    )
    won, pairs = later + earlier
    return float(won / pairs) if pairs else np.nan


def _pairs(places: Ints, ranks: Ints, asking: Flags, weights: Floats) -> Floats:
    """For each row that asks, the weight in higher places that it outranks (ties count half), and all of it.

    Two places differ first in one bit, so each pair is met once: among the places alike above that bit.
    """
    found, span = np.zeros((2, int(asking.sum()))), int(ranks.max()) + 1
    for bit in range(int(places.max()).bit_length() if weights.any() else 0):
        high, blocks = (places >> bit) % 2 == 1, (places >> (bit + 1)) * span
        order = np.argsort(keys := (blocks + ranks)[high], kind="stable")
        keys, totals = keys[order], np.append(0.0, weights[high][order].cumsum())
        own = asking & ~high
        start, below, up_to, end = (
            totals[keys.searchsorted(blocks[own] + each)] for each in (0, ranks[own], ranks[own] + 1, span)
        )
        found[:, ~high[asking]] += (below + up_to) / 2 - start, end - start
    return found

"""Rankers by the information that a column holds about the outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from cohortbench.arrays import Floats
from cohortbench.methods.selectors.discretisation import crosstabs
from cohortbench.methods.selectors.ranker import Ranker
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class InfoGain(Ranker):
    """H(outcome) - H(outcome | column) in bits (Quinlan 1986), as WEKA's `InfoGainAttributeEval`."""

    def rank(self, train: Table) -> Floats:
        return _information(train)[0]


@dataclass(frozen=True)
class SymmetricalUncertainty(Ranker):
    """2 x gain / (H(outcome) + H(column)) (Hall 1999), as WEKA's `SymmetricalUncertAttributeEval`."""

    def rank(self, train: Table) -> Floats:
        gain, entropies = _information(train)
        return np.divide(2 * gain, entropies, out=np.zeros(train.width), where=entropies > 0)


def _information(train: Table) -> tuple[Floats, Floats]:
    """Each column's mutual information with the outcome, and the sum of the two entropies, in bits."""
    tables = crosstabs(train)
    shares = tables.counts / len(train)
    column = tables.by_column(entr(shares.sum(axis=1)))
    joint = tables.by_column(entr(shares).sum(axis=1))
    both = np.where(column > 0, column + entr(tables.outcomes / len(train)).sum(), 0.0)
    return np.maximum(both - joint, 0.0) / np.log(2), both / np.log(2)

"""Ranking columns for learning vector quantisation (Kohonen 1990)."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.classifiers.lvq import Lvq
from cohortbench.methods.encoding import encode
from cohortbench.methods.selectors.importance import importance
from cohortbench.methods.selectors.ranker import Ranker
from cohortbench.methods.selectors.trials import aucs
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class LvqImportance(Ranker):
    """`model` asks a fitted codebook. `caret` is that package's `varImp` for LVQ, which ignores the model."""

    variant: str
    size: int | None

    def rank(self, train: Table) -> Floats:
        if self.variant == "model":
            return importance(train, Lvq(self.size, k=5), self)
        encoder, z = encode(train, "none")
        areas, best = aucs(train.y, z.T), np.zeros(train.width)
        np.maximum.at(best, encoder.source, np.maximum(areas, 1 - areas))
        return best

"""Random undersampling."""

from dataclasses import dataclass

import numpy as np

from cohortbench.methods.base import Sampler
from cohortbench.methods.resampling.counting import rare_and_common
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Undersample(Sampler):
    """Every row of the rarer outcome and a sample of the others, in their original order."""

    balance: float

    def resample(self, train: Table) -> Table:
        rare, common = rare_and_common(train)
        if len(rare) >= self.balance * len(common):
            return train
        kept = train.random("undersample").choice(common, round(len(rare) / self.balance), replace=False)
        return train.rows(np.sort(np.concatenate([rare, kept])))

"""Random oversampling."""

from dataclasses import dataclass

import numpy as np

from cohortbench.methods.base import Sampler
from cohortbench.methods.resampling.counting import rare_and_common, shortfall
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Oversample(Sampler):
    """Every row, followed by copies drawn with replacement from the rarer outcome."""

    balance: float

    def resample(self, train: Table) -> Table:
        rare, common = rare_and_common(train)
        if not (wanted := shortfall(rare, common, self.balance)):
            return train
        copied = train.random("oversample").choice(rare, wanted)
        return train.copies(np.concatenate([np.arange(len(train)), copied]))

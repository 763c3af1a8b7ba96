"""No selection."""

from dataclasses import dataclass

import numpy as np

from cohortbench.methods.base import Selection, Selector
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Everything(Selector):
    def select(self, train: Table) -> Selection:
        return Selection(np.arange(train.width))

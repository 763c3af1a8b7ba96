"""Which outcome is the rarer, and how many rows a balance calls for."""

import numpy as np

from cohortbench.arrays import Ints
from cohortbench.methods.table import Table


def rare_and_common(train: Table) -> tuple[Ints, Ints]:
    """The rows of the rarer outcome, then the others. Events count as the rarer in a tie."""
    events, others = np.flatnonzero(train.y == 1), np.flatnonzero(train.y == 0)
    return (events, others) if len(events) <= len(others) else (others, events)


def shortfall(rare: Ints, common: Ints, balance: float) -> int:
    """How many rows of the rarer outcome must be added to reach the balance."""
    return max(round(balance * len(common)) - len(rare), 0)

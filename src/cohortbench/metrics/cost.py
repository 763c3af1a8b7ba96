"""The cost of a classifier's mistakes."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Count = TypeVar("Count", float, NDArray[np.float64])


def total_cost(missed: Count, false_alarms: Count, ratio: float) -> Count:
    """A missed event costs `ratio` and a false alarm 1. Takes numbers or arrays."""
    return missed * ratio + false_alarms

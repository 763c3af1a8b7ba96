"""The cost of a classifier's mistakes."""

from typing import TypeVar

Count = TypeVar("Count")


def total_cost(missed: Count, false_alarms: Count, ratio: float) -> Count:
    """A missed event costs `ratio` and a false alarm 1. Takes numbers or arrays."""
    return missed * ratio + false_alarms  # type: ignore[operator]

"""The steps inside a fitted pipeline."""

from collections.abc import Iterator

from cohortbench.methods.base import Fitted, Imputed, Prepared, Steps
from cohortbench.methods.calibration import Calibrated


def parts(whole: Fitted) -> Iterator[Fitted]:
    """Its transforms and then its model, in the order in which a row meets them."""
    match whole:
        case Calibrated(inner):
            yield from parts(inner)
        case Prepared(first, then) | Imputed(first, then):
            yield from (*parts(first), *parts(then))
        case Steps(steps):
            yield from steps
        case _:
            yield whole

"""Measures of how close risks are to what happened."""

import numpy as np

from cohortbench.arrays import Floats, Ints


def log_losses(y: Ints, risks: Floats) -> Floats:
    return -np.log(np.maximum(np.where(y == 1, risks, 1 - risks), np.finfo(float).eps))


def log_loss(y: Ints, risks: Floats, weights: Floats | None = None) -> float:
    return _mean(log_losses(y, risks), weights)


def brier(y: Ints, risks: Floats, weights: Floats | None = None) -> float:
    return _mean(np.square(y - risks), weights)


def _mean(values: Floats, weights: Floats | None) -> float:
    return float(values.sum() / len(values) if weights is None else values @ weights / weights.sum())

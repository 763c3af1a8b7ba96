"""Measures of how close risks are to what happened."""

import numpy as np

from cohortbench.arrays import Floats, Ints


def log_loss_of_rows(y: Ints, risks: Floats) -> Floats:
    return -np.log(np.maximum(np.where(y == 1, risks, 1 - risks), np.finfo(float).eps))


def brier_of_rows(y: Ints, risks: Floats) -> Floats:
    return np.square(y - risks)


def log_loss(y: Ints, risks: Floats, weights: Floats | None = None) -> float:
    return _mean(log_loss_of_rows(y, risks), weights)


def brier(y: Ints, risks: Floats, weights: Floats | None = None) -> float:
    return _mean(brier_of_rows(y, risks), weights)


def _mean(values: Floats, weights: Floats | None) -> float:
    return float(values.sum() / len(values) if weights is None else values @ weights / weights.sum())

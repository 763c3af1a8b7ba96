"""Every metric of a cell, from eight numbers per fold."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cohortbench.metrics.ranking import auc, average_precision

Floats = NDArray[np.float64]

COUNTS = ("tp", "fp", "fn", "tn")
OF_SCORES = ("auc", "average_precision", "log_loss", "brier")
MEASURES = (*COUNTS, *OF_SCORES)

WHY_UNDEFINED = {
    "auc": "the test rows have only one outcome",
    "average_precision": "the test rows have no event",
    "log_loss": "the classifier gives margins, not probabilities",
    "brier": "the classifier gives margins, not probabilities",
    "balanced_accuracy": "the test rows have only one outcome",
    "g_mean": "the test rows have only one outcome",
    "sensitivity": "the test rows have no event",
    "specificity": "the test rows have only events",
    "precision": "no event was predicted",
    "npv": "the event was predicted for everyone",
    "f1": "no event occurred or was predicted",
    "mcc": "the predictions or the outcomes are all alike",
}


def measure(y: NDArray[np.int64], scores: Floats, cut: float, probabilities: bool) -> Floats:
    """`MEASURES` for one fold, NaN where undefined. The event is predicted above the cut."""
    tn, fn, fp, tp = np.bincount(2 * (scores > cut) + y, minlength=4)
    log_loss = brier = np.nan
    if probabilities:
        given_to_truth = np.where(y == 1, scores, 1 - scores)
        log_loss = -np.log(np.maximum(given_to_truth, np.finfo(float).eps)).sum() / len(y)
        brier = np.square(1 - given_to_truth).sum() / len(y)
    return np.array([tp, fp, fn, tn, auc(y, scores), average_precision(y, scores), log_loss, brier])


def pool(folds: Floats) -> Floats:
    """Folds as one: counts are added, and the rest averaged, as pooling would mix the scales of models."""
    return np.concatenate([folds[:, : len(COUNTS)].sum(axis=0), mean_of_defined(folds[:, len(COUNTS) :])])


def metrics(measures: Floats) -> dict[str, Floats]:
    """Every metric from an array whose last axis is `MEASURES`."""
    given = dict(zip(MEASURES, np.moveaxis(measures, -1, 0), strict=True))
    tp, fp, fn, tn = (given[name] for name in COUNTS)
    with np.errstate(invalid="ignore"):
        sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
        of_counts = {
            "accuracy": (tp + tn) / (tp + fp + fn + tn),
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "precision": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "g_mean": np.sqrt(sensitivity * specificity),
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }
    return {"auc": given["auc"], **of_counts, **{name: given[name] for name in (*OF_SCORES[1:], *COUNTS)}}


def by_repeat(folds: Floats, repeats: NDArray[np.int64]) -> dict[str, Floats]:
    """Every metric, with one value per repeat. Folds are in order of their repeat."""
    starts = np.flatnonzero(np.diff(repeats)) + 1
    if len(starts) == len(folds) - 1:
        return metrics(folds)
    return metrics(np.array([pool(repeat) for repeat in np.split(folds, starts)]))


def overall(repeats: Mapping[str, Floats]) -> tuple[dict[str, float | None], dict[str, str]]:
    """The mean of each metric over the repeats that define it, and why any repeat does not."""
    table = np.column_stack(list(repeats.values()))
    means, lacking = mean_of_defined(table).tolist(), np.isnan(table).sum(axis=0).tolist()
    values, reasons = {}, {}
    for name, mean, gaps in zip(repeats, means, lacking, strict=True):
        values[name] = None if gaps == len(table) else mean
        if gaps:
            some = "" if gaps == len(table) else f" in {gaps} of {len(table)} repeats, which are left out"
            reasons[name] = WHY_UNDEFINED[name] + some
    return values, reasons


def mean_of_defined(values: Floats) -> Floats:
    """The mean down the first axis, without NaN; NaN where nothing else is there."""
    known = ~np.isnan(values)
    count = known.sum(axis=0)
    return np.where(known, values, 0.0).sum(axis=0) / np.where(count, count, np.nan)

"""From the predictions of folds to every metric that `specs/metrics.py` declares."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.specs.metrics import COUNTS, MEASURED, METRICS, MetricSpec

Measures = Mapping[str, Any]  # by name: a number for one fold, or an array with a number for each


@cache
def function(target: str) -> Callable[..., Any]:
    return resolve_name(f"cohortbench.metrics.{target}")


def measure(
    y: Ints, scores: Floats, cut: float | Floats, probabilities: bool, weights: Floats | None = None
) -> Measures:
    """One fold; NaN where undefined. The event is predicted above the cut."""
    called = scores > cut
    if weights is not None:
        known = weights > 0
        y, scores, called, weights = y[known], scores[known], called[known], weights[known]

    def of(spec: MetricSpec) -> float:
        if spec.pooling == "sum":
            return function(spec.target)(y, called, weights)
        defined = len(y) and (probabilities or not spec.needs_risks)
        return function(spec.target)(y, scores, weights) if defined else np.nan

    return {name: of(METRICS[name]) for name in MEASURED}


def stacked(folds: Iterable[Measures]) -> Measures:
    table = np.array([[fold[name] for name in MEASURED] for fold in folds], dtype=float)
    return dict(zip(MEASURED, table.reshape(-1, len(MEASURED)).T, strict=True))


def pool(folds: Measures, repeats: Ints) -> Measures:
    """The folds of each repeat as one. Folds are in order of their repeat."""
    starts = np.flatnonzero(np.diff(repeats, prepend=-1))
    table = np.array(list(folds.values()))
    known = ~np.isnan(table)
    sums, counts = (
        np.add.reduceat(each, starts, axis=1) for each in (np.where(known, table, 0.0), known * 1.0)
    )
    means = sums / np.where(counts, counts, np.nan)
    return {name: (sums if METRICS[name].pooling == "sum" else means)[at] for at, name in enumerate(folds)}


def metric_of(spec: MetricSpec, measures: Measures) -> Floats:
    if spec.of_counts is None:
        return np.asarray(measures[spec.name], dtype=float)
    with np.errstate(invalid="ignore"):
        return spec.of_counts(*(np.asarray(measures[name], dtype=float) for name in COUNTS))


def metrics(measures: Measures) -> dict[str, Floats]:
    return {name: metric_of(spec, measures) for name, spec in METRICS.items()}


def by_repeat(folds: Measures, repeats: Ints) -> dict[str, Floats]:
    """Every metric, with one value per repeat."""
    return metrics(pool(folds, repeats))


def overall(repeats: Mapping[str, Floats]) -> tuple[dict[str, float | None], dict[str, str]]:
    """The mean of each metric over the repeats that define it, and why any repeat does not."""
    table = np.column_stack(list(repeats.values()))
    means, lacking = mean_of_defined(table).tolist(), np.isnan(table).sum(axis=0).tolist()
    values, reasons = {}, {}
    for name, mean, gaps in zip(repeats, means, lacking, strict=True):
        values[name] = None if gaps == len(table) else mean
        if gaps:
            some = "" if gaps == len(table) else f" in {gaps} of {len(table)} repeats, which are left out"
            reasons[name] = METRICS[name].undefined + some
    return values, reasons


def mean_of_defined(values: Floats) -> Floats:
    """The mean down the first axis, without NaN; NaN where nothing else is there."""
    known = ~np.isnan(values)
    count = known.sum(axis=0)
    return np.where(known, values, 0.0).sum(axis=0) / np.where(count, count, np.nan)

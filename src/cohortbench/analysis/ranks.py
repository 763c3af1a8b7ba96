"""Each method's mean rank across cohorts (Demšar 2006)."""

import math
from collections.abc import Sequence

import numpy as np

from cohortbench.analysis.answers import MeanRank, Ranking
from cohortbench.analysis.choosing import DIGITS, naive_score
from cohortbench.analysis.pairing import Partners
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.config.sections import Metric
from cohortbench.specs.declare import Axis


def rank_methods(comparisons: Sequence[Comparison], axis: Axis, metric: Metric) -> Ranking | None:
    """Of one part's comparisons. None without two methods that share partners in two cohorts.

    A method's best cell would reward it for having many, so it is judged by its mean over partners.
    """
    scores = {each.dataset: found for each in comparisons if (found := _merits(each, axis, metric))}
    labels = dict.fromkeys(each.labels[axis] for one in comparisons for each in one.cells)
    methods = [label for label in labels if all(label in found for found in scores.values())]
    if len(methods) < 2:
        return None
    ranks = {}
    for dataset, found in scores.items():
        if shared := sorted(set.intersection(*(set(found[label]) for label in methods))):
            ranks[dataset] = _ranks(
                np.mean([[found[label][at] for at in shared] for label in methods], axis=1)
            )
    if len(ranks) < 2:
        return None
    rows = [
        MeanRank(label, float(row.mean()), tuple(row.tolist()))
        for label, row in zip(methods, np.column_stack(list(ranks.values())), strict=True)
    ]
    return Ranking(
        axis,
        tuple(ranks),
        tuple(sorted(rows, key=lambda row: row.mean_rank)),
        tuple(label for label in labels if label not in methods),
    )


def _merits(comparison: Comparison, axis: Axis, metric: Metric) -> dict[str, dict[Partners, float]]:
    """Higher for better, by method and then by partners."""
    merits: dict[str, dict[Partners, float]] = {}
    for each in comparison.scored:
        if not math.isnan(score := naive_score(metric, each)):
            labels = each.labels
            by_partners = merits.setdefault(labels.pop(axis), {})
            by_partners[tuple(labels.values())] = score if metric.higher_is_better else -score
    return merits


def _ranks(merits: Floats) -> Floats:
    """1 for the highest. Equals share the mean of their ranks."""
    losses = -merits.round(DIGITS)
    ordered = np.sort(losses)
    return (ordered.searchsorted(losses, "left") + ordered.searchsorted(losses, "right") + 1) / 2

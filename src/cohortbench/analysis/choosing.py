"""Choosing among cells: for each outer split from its training rows, and once for all development rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.assessment import metric_of
from cohortbench.analysis.results import Comparison, Scored
from cohortbench.methods.table import Floats
from cohortbench.metrics.measures import COUNTS, MEASURES, mean_of_defined
from cohortbench.plan.cells import Cell
from cohortbench.plan.config import Metric

# From the easiest to write down and check. Any other classifier comes after these.
SIMPLEST_FIRST = (
    *("majority", "logistic", "elastic_net", "simple_logistic", "logistic_spline"),
    *("naive_bayes", "gaussian_nb", "cart", "c45", "svm_linear", "lvq", "knn"),
)
# Scores that agree this far differ by rounding alone, and tie.
DIGITS = 10


def is_untreated(cell: Cell) -> bool:
    """Whether the model is fitted to the rows as they are."""
    return cell.resampling.name in ("none", "threshold")


def complexity(scored: Scored) -> tuple[float | str, ...]:
    """Orders cells from the simplest, by nothing that test rows or the config's order could change."""
    cell, options = scored.cell, scored.cell.classifier.options
    return (
        (*SIMPLEST_FIRST, cell.classifier.name).index(cell.classifier.name),
        not is_untreated(cell),
        bool(options.get("tune")) + (options.get("calibrate", "none") != "none"),
        cell.selector.name != "none",
        sum(fold["feature_count"] for fold in scored.record.folds),
        cell.resampling.name != "none",
        len(cell.label),
        cell.label,
    )


def naive_score(metric: Metric, scored: Scored) -> float:
    """The cell's own score on the test rows, with cost per patient; NaN where undefined."""
    values = scored.record.metrics
    if metric.ratio is None:
        return np.nan if (value := values[metric.name]) is None else value
    counts = [values[name] for name in COUNTS]
    return float(metric_of(metric, np.array([*counts, *[np.nan] * (len(MEASURES) - len(COUNTS))])))


@dataclass(frozen=True, eq=False)
class Standings:
    """Cells from the simplest, so that the first of equals wins. Merit is higher for better, or NaN."""

    cells: tuple[Scored, ...]
    development: Floats  # over all development rows
    inner: Floats | None  # by cell and outer split; None where the choice was not nested

    @classmethod
    def of(cls, comparison: Comparison, metric: Metric) -> Self | Unanswered:
        cells, splits = tuple(sorted(comparison.scored, key=complexity)), comparison.splits
        sign = 1 if metric.higher_is_better else -1
        inner, naive = None, sign * np.array([naive_score(metric, cell) for cell in cells])
        if len(cells) == 1:
            # Nothing is chosen, so nothing needs nesting.
            development = np.where(np.isnan(naive), np.nan, 0.0)
            inner = np.zeros((1, len(splits.outer)))
        else:
            if splits.inner:
                inner = sign * np.array([metric_of(metric, cell.predictions().inner) for cell in cells])
            if comparison.part.protocol.validation.scheme == "folds":
                development = naive
            elif inner is not None:
                development = mean_of_defined(inner.T)
            else:
                return Unanswered(
                    "Only the test rows have scores, and they must have no say in the choice. "
                    "Set `nested: true` to choose within the development rows."
                )
        if np.isnan(development).all():
            return Unanswered(f"No cell can win, as {metric.name} is undefined for all of them.")
        return cls(cells, development, inner)

    def among(self, members: list[int]) -> "Standings":
        inner = None if self.inner is None else self.inner[members]
        return Standings(tuple(self.cells[at] for at in members), self.development[members], inner)

    @property
    def candidates(self) -> int:
        return int((~np.isnan(self.development)).sum())

    @property
    def best(self) -> Scored:
        return self._first_best(self.development)

    @property
    def picks(self) -> tuple[Scored, ...] | None:
        return None if self.inner is None else tuple(map(self._first_best, self.inner.T))

    def _first_best(self, merit: Floats) -> Scored:
        return self.cells[int(np.where(np.isnan(merit), -np.inf, merit.round(DIGITS)).argmax())]

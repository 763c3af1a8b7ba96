"""Choosing among cells: for each outer split from its training rows, and once for all development rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.config.sections import Metric
from cohortbench.metrics.measures import mean_of_defined, metric_of

# Scores that agree this far differ by rounding alone, and tie.
DIGITS = 10


def naive_score(metric: Metric, scored: Candidate) -> float:
    """The cell's own score on the test rows, with cost per patient; NaN where undefined."""
    values = scored.record.metrics
    return float(
        metric_of(metric.spec, values) if metric.ratio else np.array(values[metric.name], dtype=float)
    )


@dataclass(frozen=True, eq=False)
class Standings:
    """Cells from the simplest, so that the first of equals wins. Merit is higher for better, or NaN."""

    cells: tuple[Candidate, ...]
    development: Floats  # over all development rows
    inner: Floats | None  # by cell and outer split; None where the choice was not nested

    @classmethod
    def of(cls, comparison: Comparison, metric: Metric) -> Self | Unanswered:
        cells, splits = tuple(sorted(comparison.scored, key=lambda each: each.complexity)), comparison.splits
        sign = 1 if metric.higher_is_better else -1
        inner, naive = None, sign * np.array([naive_score(metric, cell) for cell in cells])
        if len(cells) == 1:
            # Nothing is chosen, so nothing needs nesting.
            development = np.where(np.isnan(naive), np.nan, 0.0)
            inner = np.zeros((1, len(splits.outer)))
        else:
            if splits.inner:
                inner = sign * np.array([metric_of(metric.spec, cell.predictions().inner) for cell in cells])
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
    def best(self) -> Candidate:
        return self._first_best(self.development)

    @property
    def picks(self) -> tuple[Candidate, ...] | None:
        return None if self.inner is None else tuple(map(self._first_best, self.inner.T))

    def _first_best(self, merit: Floats) -> Candidate:
        return self.cells[int(np.where(np.isnan(merit), -np.inf, merit.round(DIGITS)).argmax())]

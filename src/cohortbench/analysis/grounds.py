"""The held-out predictions on which a choice may rest: inside a training set, or of all development rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats, Ints
from cohortbench.config.sections import CutOff
from cohortbench.engine.weighing import event_rate
from cohortbench.models.finishing import Finish, HeldOut, needs_held_out

MOST_POOLED = 10  # training sets whose inner folds stand for the development rows


@dataclass(frozen=True, eq=False)
class Grounds:
    """Without nested selection there is no `assessment`, and only the event rate is known."""

    event_rate: float
    assessment: Assessment | None
    scores: Callable[[Candidate], Floats]

    def finish(self, cell: Candidate, cut_off: CutOff) -> Finish:
        held_out = None
        if self.assessment and needs_held_out(cell.cell, cut_off):
            y, rows = self.assessment.y, self.assessment.rows
            # A patient counts once, however often scored.
            held_out = HeldOut(self.scores(cell), y, self.assessment.weights / np.bincount(rows)[rows])
        return Finish.of(cell.cell, held_out, bool(cell.record.probabilities), cut_off, self.event_rate)

    def finished(self, cell: Candidate, cut_off: CutOff) -> Predicted:
        finish = self.finish(cell, cut_off)
        return Predicted.of_risks(finish.risks(self.scores(cell)), finish.cut, (cell,))


class Replay:
    """Repeats in each outer training set what is done once, on all development rows, for the saved model."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._splits = comparison, comparison.splits
        self._outer = lru_cache(4)(lambda cell: cell.predictions().by_split)
        self._inner = lru_cache(4)(lambda cell: cell.predictions().by_inner_split)
        self._first = np.cumsum([0, *map(len, self._splits.inner)])

    @property
    def development(self) -> Grounds:
        """Rows that were set aside have no say. Only cross-validation holds every development row out."""
        splits, by = self._splits, self._comparison.part.protocol.validation
        if by.scheme != "folds" or not splits.inner:
            return self._inside(
                range(min(1 if by.fixed_test else MOST_POOLED, len(splits.inner))), splits.development.rows
            )
        assessment = Assessment.by_patients(self._comparison.cohort, splits.outer, splits.repeats)
        return Grounds(
            self._rate(splits.development.rows), assessment, lambda cell: np.concatenate(self._outer(cell))
        )

    def trainings(self) -> Iterator[Grounds]:
        for at, split in enumerate(self._splits.outer):
            yield self._inside(
                [at] if self._splits.inner else [], self._splits.trainings[split.training].rows
            )

    def predicted(self, chosen: Sequence[tuple[Candidate, Finish]]) -> Predicted:
        """The risks that each split's own model gives its test rows."""
        risks = [finish.risks(self._outer(cell)[at]) for at, (cell, finish) in enumerate(chosen)]
        cuts = np.repeat([finish.cut for _, finish in chosen], list(map(len, risks)))
        return Predicted.of_risks(np.concatenate(risks), cuts, tuple(cell for cell, _ in chosen))

    def _inside(self, outer: Sequence[int], rows: Ints) -> Grounds:
        places = [at for each in outer for at in range(self._first[each], self._first[each + 1])]
        repeats = [(each, split.repeat) for each in outer for split in self._splits.inner[each]]
        assessment = None
        if places:
            tests = [self._splits.every_inner[at] for at in places]
            numbers = np.unique(repeats, axis=0, return_inverse=True)[1].ravel()
            assessment = Assessment.by_patients(self._comparison.cohort, tests, numbers)
        return Grounds(
            self._rate(rows),
            assessment,
            lambda cell: np.concatenate([self._inner(cell)[at] for at in places]),
        )

    def _rate(self, rows: Ints) -> float:
        return event_rate(self._comparison.cohort, rows)

"""Test-row predictions of one cell, or of a cell for each outer split, and the risks that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cohortbench.analysis.candidates import Candidate
from cohortbench.arrays import Floats
from cohortbench.engine.splits import Splits


@dataclass(frozen=True, eq=False)
class Predicted:
    """The arrays follow the test rows of one outer split after another."""

    cells: tuple[Candidate, ...]  # for each split
    scores: Floats
    risks: Floats  # corrected for prevalence; NaN where the split's cell gives margins
    cuts: Floats  # the cell's own, for `scores`

    @classmethod
    def of_risks(cls, risks: Floats, cut: float | Floats, cells: tuple[Candidate, ...] = ()) -> "Predicted":
        return cls(cells, risks, risks, np.zeros(len(risks)) + cut)


def predicted(cells: Candidate | Sequence[Candidate], splits: Splits) -> Predicted:
    """Each split's predictions, from that split's cell. A file is read once, and one at a time."""
    cells = (cells,) * len(splits.outer) if isinstance(cells, Candidate) else tuple(cells)
    sizes = [len(split.test) for split in splits.outer]
    scores, risks = np.empty(sum(sizes)), np.empty(sum(sizes))
    for cell in dict.fromkeys(cells):
        rows, own = np.repeat([each is cell for each in cells], sizes), cell.predictions().scores
        scores[rows], risks[rows] = own[rows], _risks(cell, own, sizes)[rows]
    return Predicted(cells, scores, risks, np.repeat(np.array([c.record.cut for c in cells], float), sizes))


def _risks(cell: Candidate, scores: Floats, sizes: Sequence[int]) -> Floats:
    if not cell.record.probabilities:
        return np.full(len(scores), np.nan)
    if not cell.needs_correction:
        return scores
    fitted, true = (
        np.repeat([getattr(fold, name) for fold in cell.record.folds], sizes)
        for name in ("fitted_prevalence", "training_prevalence")
    )
    return corrected_risks(scores, fitted, true)


def corrected_risks(risks: Floats, fitted: Floats, true: Floats) -> Floats:
    """Risks learned at the prevalence `fitted`, moved to the prevalence `true` (Elkan 2001).

    A model fitted to one outcome alone knows nothing about a patient, so it gets the true prevalence.
    """
    event, other = risks * true * (1 - fitted), (1 - risks) * (1 - true) * fitted
    informed = (fitted > 0) & (fitted < 1) & (event + other > 0)
    return np.divide(event, event + other, out=true.astype(float), where=informed)

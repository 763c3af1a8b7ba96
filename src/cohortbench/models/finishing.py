"""What turns a pipeline's scores into risks and classes. It is learned from held-out scores alone."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.config.sections import CutOff
from cohortbench.methods.calibration import RiskMap, recalibration
from cohortbench.plan.cells import Cell

LEAST_RISK = 1e-6  # no cohort can show an outcome to be certain


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores of patients whom the model had not seen."""

    scores: Floats
    y: Ints
    weights: Floats


@dataclass(frozen=True, eq=False)
class Finish:
    recalibration: RiskMap | None
    cut: float  # the risk above which the event is predicted

    @classmethod
    def of(
        cls, cell: Cell, held_out: HeldOut | None, probabilities: bool, cut_off: CutOff, event_rate: float
    ) -> Self:
        """`held_out` may be None unless `needs_held_out`."""
        line = None
        if held_out and not gives_risks(cell):
            line = recalibration(held_out.scores, held_out.y, held_out.weights, probabilities)
        if held_out and cut_off.sensitivity:
            event = held_out.y == 1
            risks = cls(line, 0.0).risks(held_out.scores[event])
            return cls(line, _cut_that_finds(risks, held_out.weights[event], cut_off.sensitivity))
        return cls(line, cut_off.risk or (1 / (1 + cut_off.ratio) if cut_off.ratio else event_rate))

    def risks(self, scores: Floats) -> Floats:
        risks = scores if self.recalibration is None else self.recalibration.apply(scores)
        return risks.clip(LEAST_RISK, 1 - LEAST_RISK)


def gives_risks(cell: Cell) -> bool:
    """Votes and margins are none, nor is what a model learns from resampled, weighted or relabelled rows."""
    how = cell.classifier.options.get("calibrate", "none")
    return how == "platt" or (
        how == "none" and cell.classifier.can("risks") and cell.resampling.can("leaves_rows")
    )


def needs_held_out(cell: Cell, cut_off: CutOff) -> bool:
    return bool(cut_off.sensitivity) or not gives_risks(cell)


def _cut_that_finds(risks: Floats, weights: Floats, sensitivity: float) -> float:
    """Just below an event's risk, at three significant digits. It should find that share of new events."""
    order = np.argsort(risks)
    missed = np.cumsum(weights[order]) / (weights.sum() * (1 + 1 / len(risks)))
    risk = float(risks[order[max(int(missed.searchsorted(1 - sensitivity, "right")) - 1, 0)]])
    scale = 10.0 ** (2 - math.floor(math.log10(risk)))
    return (math.ceil(risk * scale) - 1) / scale

"""A cell's pipeline refitted on all rows, for use on new patients."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.config.sections import CutOff
from cohortbench.engine.pipeline import Pipeline, SplitCohort, TestRows, fit_model, preprocess, score
from cohortbench.engine.splits import Training, named_training
from cohortbench.errors import UserError
from cohortbench.methods.base import Fitted, Model, Skip
from cohortbench.methods.calibration import Calibrated, RiskMap
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.formula import Bounds, Formula
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table
from cohortbench.models.finishing import LEAST_RISK, Finish, HeldOut, needs_held_out
from cohortbench.plan.cells import Cell

CALIBRATION_FOLDS = 10
BLOCK_VALUES = 1 << 19  # scored at once: each row with a blank becomes several
BLOCK_ROWS = 256  # however wide, since some models pay for each column of a block


@dataclass(frozen=True, eq=False)
class FinalModel(Fitted):
    """It predicts the event where `model` scores above `cut`. `recalibration` makes risks of those scores."""

    model: Model
    cut: float
    recalibration: RiskMap | None
    least_risk: float = LEAST_RISK

    def predict(self, x: Floats, threads: int = 1) -> tuple[Floats, Flags]:
        """Risks and classes."""
        return self.risks(scores := self.scores(x, threads)), scores > self.cut

    def scores(self, x: Floats, threads: int = 1) -> Floats:
        blocks = np.array_split(x, 1 + min(x.size // BLOCK_VALUES, len(x) // BLOCK_ROWS))
        if min(threads, len(blocks)) == 1:
            return np.concatenate([self.model.score(block) for block in blocks])
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(self.model.score, blocks)))

    def risks(self, scores: Floats) -> Floats:
        risks = scores if self.recalibration is None else self.recalibration.apply(scores)
        return risks.clip(self.least_risk, 1 - self.least_risk)

    def formula(self, given: Sums) -> Formula:
        """Its risks written out. Raises `NoFormula` if they cannot be."""
        model = Calibrated(self.model, self.recalibration) if self.recalibration else self.model
        return model.formula(given).then(Bounds(self.least_risk, 1 - self.least_risk))


def refit(cell: Cell, cohort: Cohort, cut_off: CutOff | None = None) -> tuple[FinalModel, Ints]:
    """The model of all rows, and the cohort's columns that it reads.

    Without a `cut_off` it has the cell's.
    """
    if cell.protocol.as_published:
        raise UserError("This cell follows a paper's flawed protocol. Name a leak-free one.")
    everyone = named_training("all rows", cohort.own_rows, cell.protocol.validation.seed)
    with _explaining(cell):
        split_cohort, pipeline = SplitCohort(cohort, cell.protocol), Pipeline.of(cell.choices, cell.protocol)
        preprocessed, learner = preprocess(split_cohort, everyone, pipeline), pipeline.learner
        train, cutting = preprocessed.train, cut_off or CutOff()
        held_out = (
            _held_out(split_cohort, everyone, pipeline, train) if needs_held_out(cell, cutting) else None
        )
        finish = Finish.of(cell, held_out, learner.can("probabilities"), cutting, train.prevalence)
        model = fit_model(preprocessed, learner)
    if cut_off is None:
        return FinalModel(model, learner.cut, finish.recalibration), preprocessed.needed
    return _finished(model, finish), preprocessed.needed


def fit_as_validated(
    cell: Cell, cohort: Cohort, training: Training, finish: Finish
) -> tuple[FinalModel, Ints]:
    """The model of these rows.

    Where patients were set aside, it is the very one that they tested.
    """
    with _explaining(cell):
        split_cohort, pipeline = SplitCohort(cohort, cell.protocol), Pipeline.of(cell.choices, cell.protocol)
        preprocessed = preprocess(split_cohort, training, pipeline)
        return _finished(fit_model(preprocessed, pipeline.learner), finish), preprocessed.needed


def _finished(model: Model, finish: Finish) -> FinalModel:
    return FinalModel(
        Calibrated(model, finish.recalibration) if finish.recalibration else model, finish.cut, None
    )


@contextmanager
def _explaining(cell: Cell) -> Iterator[None]:
    try:
        yield
    except Skip as reason:
        raise UserError(f"{cell.label} cannot be fitted on all rows. {reason}") from None


def _held_out(split_cohort: SplitCohort, everyone: Training, pipeline: Pipeline, train: Table) -> HeldOut:
    """Each row's score from the whole pipeline, selection included, fitted without that row."""
    scores = np.empty(len(train))
    for fold, (inside, outside) in enumerate(inner_folds(train, CALIBRATION_FOLDS)):
        training = named_training(f"recalibration {fold}", everyone.rows[inside], everyone.seed)
        rows = TestRows(split_cohort.cohort, everyone.rows[outside])
        scores[outside] = score(preprocess(split_cohort, training, pipeline), pipeline.learner, rows)
    return HeldOut(scores, train.y, train.row_weights)

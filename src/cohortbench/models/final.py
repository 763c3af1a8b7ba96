"""A cell's pipeline refitted on all rows, for use on new patients."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.pipeline import Pipeline, SplitCohort, fit_model, preprocess, score
from cohortbench.engine.splits import Training, named_training
from cohortbench.errors import UserError
from cohortbench.methods.base import Fitted, Model, Skip
from cohortbench.methods.calibration import Calibrated, RiskMap, calibration
from cohortbench.methods.features import Features, Terms
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.table import Table
from cohortbench.plan.cells import Cell

CALIBRATION_FOLDS = 10


@dataclass(frozen=True, eq=False)
class FinalModel(Fitted):
    """It predicts the event above `cut`, as the cell did.

    `recalibration` makes risks of scores that are none.
    """

    model: Model
    cut: float
    recalibration: RiskMap | None

    def predict(self, x: Floats) -> tuple[Floats, Flags]:
        """Risks and classes."""
        scores = self.model.score(x)
        return self.risks(scores), scores > self.cut

    def risks(self, scores: Floats) -> Floats:
        return scores if self.recalibration is None else self.recalibration.apply(scores)

    def terms(self, given: Features) -> Terms | None:
        """The log odds of its risks as an equation, if they are a sum of terms."""
        return (Calibrated(self.model, self.recalibration) if self.recalibration else self.model).terms(given)


def refit(cell: Cell, cohort: Cohort) -> tuple[FinalModel, Ints]:
    """The model, and the cohort's columns that it reads."""
    if cell.protocol.as_published:
        raise UserError("This cell follows a paper's flawed protocol. Name a leak-free one.")
    split_cohort = SplitCohort(cohort, cell.protocol)
    everyone = named_training("all rows", cohort.own_rows, cell.protocol.validation.seed)
    try:
        pipeline = Pipeline.of(cell.choices, cell.protocol)
        preprocessed, learner = preprocess(split_cohort, everyone, pipeline), pipeline.learner
        model, train = fit_model(preprocessed, learner), preprocessed.train
        probabilities, recalibration = learner.can("probabilities"), None
        # Resampling, weights and relabelling all change the prevalence that the model has learned.
        if learner.calibrate == "none" and (
            not probabilities or learner.resampled(train).digest != train.digest
        ):
            held_out = _held_out(split_cohort, everyone, pipeline, train)
            recalibration = calibration(held_out, train, "platt", probabilities)
    except Skip as reason:
        raise UserError(f"{cell.label} cannot be fitted on all rows. {reason}") from None
    return FinalModel(model, learner.cut, recalibration), preprocessed.needed


def _held_out(split_cohort: SplitCohort, everyone: Training, pipeline: Pipeline, train: Table) -> Floats:
    """Each row's score from the whole pipeline, selection included, fitted without that row."""
    scores = np.empty(len(train))
    for fold, (inside, outside) in enumerate(inner_folds(train, CALIBRATION_FOLDS)):
        training = named_training(f"recalibration {fold}", everyone.rows[inside], everyone.seed)
        preprocessed = preprocess(split_cohort, training, pipeline)
        inputs = preprocessed.inputs(split_cohort.cohort, everyone.rows[outside])
        scores[outside] = score(preprocessed, pipeline.learner, inputs)
    return scores

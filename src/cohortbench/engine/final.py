"""A cell's pipeline refitted on all rows, for use on new patients."""

from dataclasses import dataclass

import numpy as np

from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.pipeline import Pipeline, Setting, fit_front, fit_model
from cohortbench.engine.splits import Training, named_training, own_rows
from cohortbench.methods import stages
from cohortbench.methods.base import Fitted, Model, Prepared, Skip, Transform
from cohortbench.methods.calibration import calibration
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.table import Flags, Floats, Ints, Table
from cohortbench.plan.cells import Cell
from cohortbench.plan.errors import UserError

CALIBRATION_FOLDS = 10


@dataclass(frozen=True, eq=False)
class FinalModel(Fitted):
    """`model` reads the cohort's `width` columns, of which it uses those in `needed`.

    It predicts the event above `cut`, as the cell did. Where its scores are not risks, `recalibration` makes
    them so.
    """

    model: Model
    cut: float
    recalibration: Transform | None
    width: int
    needed: Ints

    def predict(self, x: Floats) -> tuple[Floats, Flags]:
        """Risks and classes, from the needed columns."""
        full = np.full((len(x), self.width), np.nan)
        full[:, self.needed] = x
        scores = self.model.score(full)
        return self.risks(scores), scores > self.cut

    def risks(self, scores: Floats) -> Floats:
        return scores if self.recalibration is None else self.recalibration.apply(scores)


def refit(cell: Cell, cohort: Cohort) -> FinalModel:
    if cell.protocol.as_published:
        raise UserError("This cell follows a paper's flawed protocol. Name a leak-free one.")
    setting = Setting(cohort, cell.protocol)
    everyone = named_training("all rows", own_rows(cell.sample, cohort), cell.protocol.validation.seed)
    try:
        pipeline = Pipeline.of(cell)
        learner = pipeline.learner
        front, train = fit_front(setting, everyone, pipeline)
        model = Prepared(front, stages.fit(train, learner))
        probabilities, recalibration = learner.can("probabilities"), None
        # Resampling, weights and relabelling all change the prevalence that the model has learned.
        if learner.calibrate == "none" and (
            not probabilities or learner.treated(train).digest != train.digest
        ):
            recalibration = calibration(
                _held_out(setting, everyone, pipeline, train), train, "platt", probabilities
            )
    except Skip as reason:
        raise UserError(f"{cell.label} cannot be fitted on all rows. {reason}") from None
    order = front.arrangement.order
    needed = order if front.selection.projection else order[front.selection.columns]
    return FinalModel(model, learner.cut, recalibration, len(order), np.sort(needed))


def _held_out(setting: Setting, everyone: Training, pipeline: Pipeline, train: Table) -> Floats:
    """Each row's score from the whole pipeline, selection included, fitted without that row."""
    scores = np.empty(len(train))
    for fold, (inside, outside) in enumerate(inner_folds(train, CALIBRATION_FOLDS)):
        training = named_training(f"recalibration {fold}", everyone.rows[inside], everyone.seed)
        scores[outside] = fit_model(setting, training, pipeline).score(
            setting.cohort.x[everyone.rows[outside]]
        )
    return scores

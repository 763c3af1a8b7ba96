"""A classifier together with its resampling, tuning and calibration."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Model, Resampling, loaded
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Table
from cohortbench.specs import EVERY_CLASSIFIER
from cohortbench.specs.declare import Ability, OutcomeKind


@dataclass(frozen=True)
class Learner(Classifier):
    """Fits the best of `candidates` to the resampled rows.

    Tuning and calibration score held-out rows of inner folds, and resample only the other rows of each fold:
    no synthetic or repeated patient is ever scored.
    """

    candidates: tuple[Classifier, ...]
    resampling: Resampling
    calibrate: str = "none"
    folds: int = 5
    blanks: bool = True  # false where rows arrive imputed, which spares learning fill values for each fit

    @property
    def outcomes(self) -> tuple[OutcomeKind, ...]:
        return ("binary", "follow-up")  # each of its steps is given what it takes

    def can(self, ability: Ability) -> bool:
        if ability == "probabilities" and self.calibrate != "none":
            return True
        if ability == "missing":
            return self.blanks
        # Inner folds of a bag need its rows one by one.
        return ability not in ("counts", "sums") and self.candidates[0].can(ability)

    @property
    def cut(self) -> float:
        if self.calibrate != "none" and (ratio := getattr(self.resampling, "ratio", None)):
            # Calibration undoes the shift that weights or new labels made, so the costs must move the cut.
            return 1 / (1 + ratio)
        return self.resampling.cut(self.can("probabilities"))

    def chosen(self, train: Table) -> Classifier:
        if len(self.candidates) == 1:
            return self.candidates[0]
        return loaded(EVERY_CLASSIFIER["tune"].target)(train, self)

    def resampled(self, train: Table) -> Table:
        return stages.resample(train, self.resampling, self.chosen(train))

    def fit(self, train: Table) -> Model:
        classifier = self.chosen(train)
        resampled = stages.resample(train, self.resampling, classifier)
        model = (stages.fit_for_blanks if self.blanks else stages.fit)(resampled, classifier)
        if self.calibrate == "none":
            return model
        scores = held_out_scores(train, classifier, self.resampling, self.folds)
        calibrated = loaded(EVERY_CLASSIFIER["calibrate"].target)
        return calibrated(model, scores, train, self.calibrate, classifier.can("probabilities"))

    def importance(self, train: Table) -> Floats | None:
        classifier = self.chosen(train)
        resampled = stages.resample(train, self.resampling, classifier)
        return classifier.importance(stages.readable(resampled, classifier))


@shared
def held_out_scores(train: Table, classifier: Classifier, resampling: Resampling, folds: int) -> Floats:
    """Each row's score from a model that was resampled and fitted without that row's inner fold."""
    scores = np.empty(len(train))
    for fold, (inside, outside) in enumerate(inner_folds(train, folds)):
        resampled = stages.resample(train.rows(inside, f"inner fold {fold}"), resampling, classifier)
        scores[outside] = stages.fit_and_score(resampled, classifier, train.x[outside])
    return scores

"""A classifier together with its treatment of imbalance, tuning and calibration."""

from dataclasses import dataclass

import numpy as np

from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Model, Treatment
from cohortbench.methods.calibration import Calibrated, calibration
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Floats, Table
from cohortbench.metrics.ranking import auc
from cohortbench.plan.specs.declare import Ability


@dataclass(frozen=True)
class Learner(Classifier):
    """Fits the best of `candidates` to the treated rows.

    Tuning and calibration score held-out rows of inner folds, and treat only the other rows of each fold:
    no synthetic or repeated patient is ever scored.
    """

    candidates: tuple[Classifier, ...]
    treatment: Treatment
    calibrate: str = "none"
    folds: int = 5
    blanks: bool = True  # false where rows arrive imputed, which spares learning fill values for each fit

    def can(self, ability: Ability) -> bool:
        if ability == "probabilities" and self.calibrate != "none":
            return True
        if ability == "missing":
            return self.blanks
        # Inner folds of a bag need its rows one by one.
        return ability != "counts" and self.candidates[0].can(ability)

    @property
    def cut(self) -> float:
        if self.calibrate != "none" and (ratio := getattr(self.treatment, "ratio", None)):
            # Calibration undoes the shift that weights or new labels made, so the costs must move the cut.
            return 1 / (1 + ratio)
        return self.treatment.cut(self.can("probabilities"))

    def chosen(self, train: Table) -> Classifier:
        """The candidate with the best mean AUC over inner folds; the first of equals."""
        if len(self.candidates) == 1:
            return self.candidates[0]
        folds = inner_folds(train, self.folds)

        def merit(candidate: Classifier) -> float:
            scores = held_out_scores(train, candidate, self.treatment, self.folds)
            return float(np.nanmean([auc(train.y[rows], scores[rows]) for _, rows in folds]))

        return max(self.candidates, key=merit)

    def treated(self, train: Table) -> Table:
        return stages.treat(train, self.treatment, self.chosen(train))

    def fit(self, train: Table) -> Model:
        classifier = self.chosen(train)
        treated = stages.treat(train, self.treatment, classifier)
        model = (stages.fit_for_blanks if self.blanks else stages.fit)(treated, classifier)
        if self.calibrate == "none":
            return model
        scores = held_out_scores(train, classifier, self.treatment, self.folds)
        return Calibrated(model, calibration(scores, train, self.calibrate, classifier.can("probabilities")))

    def importance(self, train: Table) -> Floats | None:
        classifier = self.chosen(train)
        treated = stages.treat(train, self.treatment, classifier)
        return classifier.importance(stages.readable(treated, classifier))


@shared
def held_out_scores(train: Table, classifier: Classifier, treatment: Treatment, folds: int) -> Floats:
    """Each row's score from a model that was treated and fitted without that row's inner fold."""
    scores = np.empty(len(train))
    for fold, (inside, outside) in enumerate(inner_folds(train, folds)):
        treated = stages.treat(train.rows(inside, f"inner fold {fold}"), treatment, classifier)
        scores[outside] = stages.fit_and_score(treated, classifier, train.x[outside])
    return scores

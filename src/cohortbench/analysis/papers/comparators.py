"""A model against a clinical score, on the same patients."""

from dataclasses import dataclass

import numpy as np

from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.inference import Difference, Interval
from cohortbench.analysis.papers.rerun import Result
from cohortbench.cohorts.cohort import ClinicalScore


@dataclass(frozen=True)
class Pairing:
    """AUCs on the patients whom the score can rate. `label` names the test set, and is empty for folds."""

    label: str
    patients: int
    events: int
    model: Interval
    score: Interval
    difference: Difference
    method: str


def pairings(result: Result, score: ClinicalScore) -> list[Pairing]:
    """One for each test set that was set aside, or one over the folds."""
    everyone = Assessment.of(result.comparison)
    values, scores = score.values[everyone.rows], result.scored.predictions().scores
    rated = everyone.within(~np.isnan(values))
    assessments = {"": rated}
    if result.protocol.validation.fixed_test:
        assessments = {
            split.label: rated.of_splits(at) for at, split in enumerate(result.comparison.splits.outer)
        }
    found = []
    for label, assessment in assessments.items():
        if assessment.informative:
            ours, theirs = assessment.auc(scores), assessment.auc(values)
            pairing = Pairing(
                label,
                patients=len(assessment.outcomes),
                events=int(assessment.outcomes.sum()),
                model=assessment.auc_interval(ours),
                score=assessment.auc_interval(theirs),
                difference=assessment.difference(AUC, ours - theirs),
                method=assessment.method(AUC),
            )
            found.append(pairing)
    return found

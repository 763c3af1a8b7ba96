"""Clinical scores as grounds for decisions, beside the model."""

from dataclasses import dataclass

import numpy as np

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.curves import DecisionCurve, decision_curve
from cohortbench.analysis.performance import Performance, performance
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import ClinicalScore
from cohortbench.engine.weighing import weights_of
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.methods.calibration import recalibration


@dataclass(frozen=True)
class ClinicalDecisions:
    """On the test rows that all the scores can score."""

    partial: bool  # those are not all the test rows
    model: DecisionCurve
    scores: dict[str, DecisionCurve]
    calibration: tuple[Performance, ...]  # of the scores that are risks


def judge_clinical(
    comparison: Comparison, nested: Predicted, assessment: Assessment
) -> ClinicalDecisions | None:
    found = {each.name: _risks(each, comparison) for each in comparison.cohort.scores}
    risks = {name: each for name, each in found.items() if _enough(each, assessment)}
    if not risks or not _enough(total := np.sum(list(risks.values()), axis=0), assessment):
        return None
    shared = ~np.isnan(total)

    def curve(of: Floats) -> DecisionCurve:
        return decision_curve(assessment.y[shared], of[shared], weights=assessment.weights[shared])

    calibration = (
        performance(each.name, np.nan_to_num(own), nested.cuts, assessment.within(~np.isnan(own)))
        for each in comparison.cohort.scores
        if is_risk(each) and (own := risks.get(each.name)) is not None
    )
    curves = {name: curve(each) for name, each in risks.items()}
    return ClinicalDecisions(not shared.all(), curve(nested.risks), curves, tuple(calibration))


def is_risk(score: ClinicalScore) -> bool:
    known = score.values[~np.isnan(score.values)]
    return bool((known % 1).any() and known.min() >= 0 and known.max() <= 1)


def _enough(risks: Floats, assessment: Assessment) -> bool:
    return assessment.within(~np.isnan(risks)).rarer >= FEWEST_SHOWN


def _risks(score: ClinicalScore, comparison: Comparison) -> Floats:
    """For the test rows of one split after another. Points become risks by a line from the training rows."""
    cohort, splits, found = comparison.cohort, comparison.splits, []
    for split in splits.outer:
        own, rows = score.values[split.test], splits.trainings[split.training].rows
        rows = rows[~np.isnan(score.values[rows])]
        if is_risk(score):
            found.append(own)
        elif 0 < cohort.y[rows].sum() < len(rows):
            weights = weights_of(cohort, rows)
            given = score.values[rows], cohort.y[rows], weights.values if weights else np.ones(len(rows))
            found.append(recalibration(*given, from_risks=False).apply(own))
        else:
            found.append(np.full(len(own), np.nan))
    return np.concatenate(found)

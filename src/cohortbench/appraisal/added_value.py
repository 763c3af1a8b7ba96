"""What one column adds to all the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cohortbench.analysis.answers import Recommended
from cohortbench.analysis.assessment import AUC, BRIER, LOG_LOSS, Assessment
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.inference import Difference, holm
from cohortbench.analysis.performance import benefits
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.appraisal.parts import AddedValue
from cohortbench.appraisal.refits import Refit
from cohortbench.models.finishing import gives_risks

LEVEL = 0.05


def added_values(comparison: Comparison, model: Recommended, names: Sequence[str]) -> tuple[AddedValue, ...]:
    """Each split's own model, refitted without the column and cut at the same risk.

    A recalibration was learned with the column, and would handicap the model without it. Where the rule chose
    a model that needs one, the standing equation takes its place on both sides.
    """
    if not names:
        return ()
    cohort, splits, assessment = comparison.cohort, comparison.splits, Assessment.of(comparison)
    chosen = [
        (cell if gives_risks(cell.cell) else model.standing, replace(finish, recalibration=None))
        for cell, finish in model.by_split
    ]
    whole, found = Replay(comparison).predicted(chosen), []
    for at in cohort.places_of(names, "added_value"):
        flat = replace(cohort, x=np.where(np.arange(len(cohort.columns)) == at, 0.0, cohort.x))
        refits: dict[int, Refit] = {}
        parts = []
        for split, (cell, finish) in zip(splits.outer, chosen, strict=True):
            if split.training not in refits:
                refits = {split.training: Refit.of(cell.cell, flat, splits.trainings[split.training], finish)}
            parts.append(refits[split.training].risks(flat.x[split.test]))
        without = replace(whole, scores=(risks := np.concatenate(parts)), risks=risks)
        column, gains = cohort.columns[at], _gains(whole, without, assessment)
        found.append(AddedValue(column.name, column.shown, assessment.auc(risks).value, gains, False))
    adjusted = holm([each.gains["log_loss"].p for each in found])
    return tuple(
        replace(each, credited=p < LEVEL and each.gains["log_loss"].estimate > 0)
        for each, p in zip(found, adjusted, strict=True)
    )


def _gains(whole: Predicted, without: Predicted, assessment: Assessment) -> dict[str, Difference]:
    gains = {}
    for metric in (AUC, LOG_LOSS, BRIER):
        change = assessment.score(metric, whole) - assessment.score(metric, without)
        gains[metric.name] = assessment.difference(metric, change / (1 if metric.higher_is_better else -1))
    ours, theirs = (benefits(each.risks, whole.cuts, assessment) for each in (whole, without))
    return gains | {"net_benefit": assessment.difference(BRIER, assessment.mean(ours - theirs))}

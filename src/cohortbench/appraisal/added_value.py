"""What one column adds to all the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from cohortbench.analysis.answers import Recommended
from cohortbench.analysis.assessment import AUC, BRIER, LOG_LOSS, Assessment
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.inference import Difference, holm
from cohortbench.analysis.performance import benefits
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.appraisal.parts import AddedValue
from cohortbench.appraisal.refits import Refit
from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.splits import Split, Splits
from cohortbench.methods.calibration import recalibration
from cohortbench.models.finishing import Finish

LEVEL = 0.05


def added_values(comparison: Comparison, model: Recommended, names: Sequence[str]) -> tuple[AddedValue, ...]:
    """Each split's own model against its refit without the column, which is cut at the same risk."""
    if not names:
        return ()
    cohort, assessment = comparison.cohort, Assessment.of(comparison)
    whole, found = Replay(comparison).predicted(model.by_split), []
    for at in cohort.places_of(names, "added_value"):
        flat = replace(cohort, x=np.where(np.arange(len(cohort.columns)) == at, 0.0, cohort.x))
        risks = np.concatenate([*_refitted_risks(flat, comparison.splits, model)])
        column, gains = cohort.columns[at], _gains(whole, Predicted.of_risks(risks, whole.cuts), assessment)
        found.append(AddedValue(column.name, column.shown, assessment.auc(risks).value, gains, False))
    adjusted = holm([each.gains["log_loss"].p for each in found])
    return tuple(
        replace(each, credited=p < LEVEL and each.gains["log_loss"].estimate > 0)
        for each, p in zip(found, adjusted, strict=True)
    )


def _refitted_risks(cohort: Cohort, splits: Splits, model: Recommended) -> Iterator[Floats]:
    """For each split. Scores that are no risks are recalibrated anew, on the split's inner folds."""

    @cache
    def scores(cell: Candidate, training: int) -> dict[Split, Floats]:
        refit = Refit.of(cell.cell, cohort, splits.trainings[training], Finish(None, 0.0))
        return {each: refit.scores(cohort.x[each.test]) for each in splits.served_by[training]}

    for at, (split, (cell, finish)) in enumerate(zip(splits.outer, model.by_split, strict=True)):
        if finish.recalibration:
            inner = splits.inner[at]
            held_out = (
                np.concatenate([scores(cell, each.training)[each] for each in inner]),
                np.concatenate([cohort.y[each.test] for each in inner]),
                np.concatenate([each.row_weights for each in inner]),
            )
            finish = Finish(recalibration(*held_out, bool(cell.record.probabilities)), finish.cut)
        yield finish.risks(scores(cell, split.training)[split])


def _gains(whole: Predicted, without: Predicted, assessment: Assessment) -> dict[str, Difference]:
    gains = {}
    for metric in (AUC, LOG_LOSS, BRIER):
        change = assessment.score(metric, whole) - assessment.score(metric, without)
        gains[metric.name] = assessment.difference(metric, change / (1 if metric.higher_is_better else -1))
    ours, theirs = (benefits(each.risks, whole.cuts, assessment) for each in (whole, without))
    return gains | {"net_benefit": assessment.difference(BRIER, assessment.mean(ours - theirs))}

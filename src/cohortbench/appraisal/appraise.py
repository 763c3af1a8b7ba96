"""The whole appraisal of one cohort's recommended model."""

from dataclasses import replace

import numpy as np

from cohortbench.analysis.answers import Recommended
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.results import Comparison
from cohortbench.appraisal.added_value import added_values
from cohortbench.appraisal.effects import effects_of
from cohortbench.appraisal.importance import importances
from cohortbench.appraisal.parts import Appraisal
from cohortbench.appraisal.points import validated_chart
from cohortbench.appraisal.refits import Refit, thinned
from cohortbench.appraisal.stability import stability_of
from cohortbench.config.sections import StudyEntry
from cohortbench.models.points import PointsChart

MOST_SPLITS = 10


def appraise(
    comparison: Comparison, study: StudyEntry, model: Recommended, final: Refit
) -> tuple[Appraisal, PointsChart | None]:
    """Importance and the chart are judged in the splits of the first repeat, or in the first holdouts."""
    splits = comparison.splits
    first = np.flatnonzero((splits.repeats == 0) | bool(study.validation.holdout))
    used = thinned(first, MOST_SPLITS).tolist()
    assessment, fitted = Assessment.of(comparison).of_splits(*used), {}
    for at in used:
        if (training := splits.outer[at].training) not in fitted:
            cell, finish = model.by_split[at]
            fitted[training] = Refit.of(cell.cell, comparison.cohort, splits.trainings[training], finish)
    refits = [fitted[splits.outer[at].training] for at in used]
    importance = importances(refits, assessment)
    ranked = dict.fromkeys([*(each.column for each in importance), *final.leading.tolist()])
    stability = stability_of(model, final, splits.development)
    if stability and model.auc and not model.sites:
        trained = round(np.mean([len(splits.trainings[each.training].rows) for each in splits.outer]))
        if trained > 1.1 * stability.learning[-1][0]:  # the study's own estimate ends the curve
            stability = replace(stability, learning=(*stability.learning, (trained, model.auc.estimate)))
    appraisal = Appraisal(
        effects_of(model.cell, final, splits.development, [at for at in ranked if at in final.needed]),
        importance,
        stability,
        added_values(comparison, model, study.added_value),
    )
    full = Replay(comparison).predicted(model.by_split).risks
    return appraisal, validated_chart(final, refits, full, assessment)

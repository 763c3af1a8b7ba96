"""Can the risks be believed, overall and in subgroups?"""

from collections.abc import Sequence

import numpy as np

from cohortbench.analysis.answers import Risks, Subgroup, Unanswered
from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.curves import calibration, cost_curve, decision_curve
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.config.sections import CutOff
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.models.finishing import gives_risks


def judge_risks(comparison: Comparison, nested: Predicted, assessment: Assessment) -> Risks:
    y, weights, risks, baseline = assessment.y, assessment.weights, nested.risks, comparison.baseline
    plain = baseline.predictions().scores if baseline and baseline.ok else None
    recalibrated = sum(not gives_risks(each.cell) for each in nested.cells)
    note = (
        f"In {recalibrated} of {len(nested.cells)} splits the pipeline's scores were not risks as they "
        "stood. They were recalibrated inside the training rows, as a saved model's are."
    )
    return Risks(
        calibration=calibration(y, risks, assessment.units, weights),
        decision=decision_curve(y, risks, weights=weights),
        cost=cost_curve(y, risks, weights=weights),
        baseline_decision=None if plain is None else decision_curve(y, plain, weights=weights),
        baseline_cost=None if plain is None else cost_curve(y, plain, weights=weights),
        notes=(note,) if recalibrated else (),
    )


def judge_winners_risks(
    comparison: Comparison, picks: Sequence[Candidate], replay: Replay, assessment: Assessment
) -> Risks | Unanswered:
    if not comparison.splits.inner and not all(gives_risks(each.cell) for each in picks):
        return Unanswered(
            "Its scores are not risks until they are recalibrated, and judging that needs `nested: true`."
        )
    finished = [
        (pick, each.finish(pick, CutOff())) for each, pick in zip(replay.trainings(), picks, strict=True)
    ]
    return judge_risks(comparison, replay.predicted(finished), assessment)


def judge_subgroups(
    comparison: Comparison, nested: Predicted, assessment: Assessment
) -> tuple[Subgroup, ...] | Unanswered:
    if not comparison.cohort.subgroups:
        return Unanswered("The dataset names no `subgroups`.")
    return tuple(
        _subgroup(column, level, nested, assessment.within(labels.codes[assessment.rows] == code))
        for column, labels in comparison.cohort.subgroups.items()
        for code, level in enumerate(labels.names)
    )


def _subgroup(column: str, level: str, nested: Predicted, assessment: Assessment) -> Subgroup:
    rows, events = len(assessment.outcomes), int(assessment.outcomes.sum())
    if assessment.rarer < FEWEST_SHOWN:
        reason = f"Fewer than {FEWEST_SHOWN} patients have one of the outcomes."
        return Subgroup(column, level, rows, events, reason=reason)
    # The mean risk is read against the observed share, so it too counts each row once.
    scored = assessment.rows[assessment.counted]
    return Subgroup(
        column,
        level,
        rows,
        events,
        auc=assessment.interval(AUC, assessment.auc(nested.scores)),
        observed=assessment.observed,
        mean_risk=float(
            np.average(nested.risks[assessment.counted], weights=1 / np.bincount(scored)[scored])
        ),
        reason="" if assessment.informative else "No split's test rows have both outcomes.",
    )

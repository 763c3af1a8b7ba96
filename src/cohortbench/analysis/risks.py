"""Can the risks be believed?"""

from collections.abc import Sequence

from cohortbench.analysis.answers import Risks, Unanswered
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.calibration import calibration
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.curves import DecisionCurve, cost_curve, decision_curve
from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.config.sections import CutOff
from cohortbench.models.finishing import gives_risks


def plain_decision(comparison: Comparison, assessment: Assessment) -> DecisionCurve | None:
    if not comparison.baseline or not comparison.baseline.ok:
        return None
    return decision_curve(assessment.y, comparison.baseline.predictions().scores, weights=assessment.weights)


def _risks(comparison: Comparison, nested: Predicted, assessment: Assessment) -> Risks:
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
        baseline_decision=plain_decision(comparison, assessment),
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
    return _risks(comparison, replay.predicted(finished), assessment)

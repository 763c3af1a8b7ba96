"""Can the winner's risks be believed, overall and in subgroups?"""

import numpy as np

from cohortbench.analysis.answers import Risks, Subgroup, Unanswered
from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.curves import calibration, cost_curve, decision_curve
from cohortbench.analysis.inference import wilson_interval
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.resampling import METACOST
from cohortbench.analysis.results import Comparison
from cohortbench.limits import FEWEST_SHOWN


def judge_risks(
    comparison: Comparison, winner: Candidate, nested: Predicted, assessment: Assessment
) -> Risks | Unanswered:
    if not winner.record.probabilities:
        return Unanswered(
            "The winner gives margins, not risks, so it has no calibration or decision curve. "
            "Add `calibrate: platt` to its classifier's options."
        )
    # Which splits these are was settled by their training rows, so leaving out the others flatters nothing.
    cells, known = [cell for cell in nested.cells if cell.record.probabilities], ~np.isnan(nested.risks)
    if not cells:
        return Unanswered("Every split chose a pipeline that gives margins, not risks.")
    notes, corrected = [], [cell for cell in cells if cell.needs_correction]
    if len(cells) < len(nested.cells):
        notes.append(
            f"These figures are of {len(cells)} of {len(nested.cells)} splits. "
            "The others chose a pipeline that gives margins, not risks."
        )
    if corrected:
        where = f" in {len(corrected)} of {len(cells)} splits" if len(corrected) < len(cells) else ""
        notes.append(
            f"The chosen pipeline is resampled or weighted{where}, so its risks are corrected to the "
            "prevalence of its training rows."
        )
    elif winner.needs_correction:
        notes.append("The winner is resampled or weighted, but the pipelines that the splits chose are not.")
    if any(cell.relabels for cell in corrected):
        notes.append(METACOST)
    y, risks, baseline = assessment.y[known], nested.risks[known], comparison.baseline
    plain = baseline.predictions().scores[known] if baseline and baseline.ok else None
    return Risks(
        calibration=calibration(y, risks, assessment.units[known]),
        decision=decision_curve(y, risks),
        cost=cost_curve(y, risks),
        corrected=bool(corrected),
        baseline_decision=None if plain is None else decision_curve(y, plain),
        baseline_cost=None if plain is None else cost_curve(y, plain),
        notes=tuple(notes),
    )


def judge_subgroups(
    comparison: Comparison, winner: Candidate, nested: Predicted, assessment: Assessment
) -> tuple[Subgroup, ...] | Unanswered:
    if not comparison.cohort.subgroups:
        return Unanswered("The dataset names no `subgroups`.")
    return tuple(
        _subgroup(column, level, winner, nested, assessment.within(labels.codes[assessment.rows] == code))
        for column, labels in comparison.cohort.subgroups.items()
        for code, level in enumerate(labels.names)
    )


def _subgroup(
    column: str, level: str, winner: Candidate, nested: Predicted, assessment: Assessment
) -> Subgroup:
    rows, events = len(assessment.outcomes), int(assessment.outcomes.sum())
    if assessment.rarer < FEWEST_SHOWN:
        reason = f"Fewer than {FEWEST_SHOWN} patients have one of the outcomes."
        return Subgroup(column, level, rows, events, reason=reason)
    return Subgroup(
        column,
        level,
        rows,
        events,
        auc=assessment.interval(AUC, assessment.auc(nested.scores)),
        observed=wilson_interval(events / rows, assessment.patients),
        mean_risk=_mean_risk(nested, assessment) if winner.record.probabilities else None,
        reason="" if assessment.informative else "No split's test rows have both outcomes.",
    )


def _mean_risk(nested: Predicted, assessment: Assessment) -> float | None:
    """It is read against the observed share, so it needs a risk for every row, and counts each once."""
    at = assessment.counted[~np.isnan(nested.risks[assessment.counted])]
    distinct, row = np.unique(assessment.rows[at], return_inverse=True)
    if len(distinct) < len(assessment.outcomes):
        return None
    return float((np.bincount(row, nested.risks[at]) / np.bincount(row)).mean())

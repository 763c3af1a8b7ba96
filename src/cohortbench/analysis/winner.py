"""Which pipeline, and how good is it really?"""

import math
from dataclasses import replace

from cohortbench.analysis.answers import Events, SetScore, Tested, Winner
from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.choosing import Standings, naive_score
from cohortbench.analysis.curves import precision_recall_curve, roc_curve
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.sample_size import SampleSize, needed_to_test
from cohortbench.cohorts.cohort import Cohort
from cohortbench.config.sections import Metric

NOT_NESTED = (
    "The study has `nested: false`, so the winner was chosen by the very scores that would judge it. "
    "Set `nested: true` for an honest estimate."
)


def count_events(comparison: Comparison, assessment: Assessment) -> Events:
    cohort, rows = comparison.cohort, comparison.splits.development.rows
    tested = vars(count_tested(cohort, assessment))
    return Events(
        **tested, rows=len(rows), events=int(cohort.y[rows].sum()), size=SampleSize.of(cohort, rows)
    )


def count_tested(cohort: Cohort, assessment: Assessment) -> Tested:
    known = assessment.within(assessment.weights > 0).patients
    return Tested(
        test_rows=len(assessment.outcomes),
        test_events=int(assessment.outcomes.sum()),
        test_patients=known,
        test_needed=needed_to_test(min(max(assessment.observed.estimate, 0.5 / known), 1 - 0.5 / known)),
        censored_dropped=cohort.horizon.dropped if cohort.horizon else 0,
    )


def judge_winner(
    comparison: Comparison,
    metric: Metric,
    standings: Standings,
    nested: Predicted | None,
    assessment: Assessment,
) -> Winner:
    best = standings.best
    scores = [own for cell in standings.cells if not math.isnan(own := naive_score(metric, cell))]
    naive = naive_score(metric, best)
    named = Winner(
        cell=best,
        candidates=standings.candidates,
        score=None,
        auc=None,
        score_naive=None if math.isnan(naive) else naive,
        auc_naive=best.record.metrics["auc"],
        top_score=(max if metric.higher_is_better else min)(scores, default=None),
        splits=len(assessment.positions),
    )
    if assessment.sized and assessment.informative > 1:
        # The leaderboard counts every set alike, which would not compare with the nested estimate.
        area = assessment.auc_of(best).value
        named = replace(named, auc_naive=area, score_naive=area if metric == AUC else named.score_naive)
    if nested is None:
        return replace(named, why_no_estimate=NOT_NESTED)
    auc, score = (assessment.interval(each, assessment.score(each, nested)) for each in (AUC, metric))
    why = ""
    if auc is None:
        why = "No split's test rows have both outcomes, so there is no AUC."
    elif score is None:
        why = f"On the test rows, {metric.name} is undefined for the chosen pipelines."
    return replace(
        named,
        score=score,
        auc=auc,
        why_no_estimate=why,
        method=assessment.method(AUC),
        score_method=assessment.method(metric),
        beats_chance=None if auc is None else auc.low > 0.5,
        one_sided_splits=len(assessment.positions) - assessment.informative,
        by_split=nested.cells,
        test_sets=_set_scores(comparison, metric, nested, assessment),
        roc=roc_curve(assessment.folds(nested.scores)),
        precision_recall=precision_recall_curve(assessment.folds(nested.scores)),
        notes=_notes(comparison, assessment),
    )


def _set_scores(
    comparison: Comparison, metric: Metric, nested: Predicted, assessment: Assessment
) -> tuple[SetScore, ...]:
    return tuple(
        _set_score(split.label, metric, nested, assessment.of_splits(at))
        for at, split in enumerate(comparison.splits.outer)
        if split.label
    )


def _set_score(label: str, metric: Metric, nested: Predicted, assessment: Assessment) -> SetScore:
    auc, score = (
        assessment.interval(each, assessment.score(each, nested)) if assessment.informative else None
        for each in (AUC, metric)
    )
    rows, events = len(assessment.outcomes), int(assessment.outcomes.sum())
    return SetScore(label, rows, events, assessment.by_outcome, auc, score)


def _notes(comparison: Comparison, assessment: Assessment) -> tuple[str, ...]:
    notes, splits, by = [], len(assessment.positions), comparison.part.protocol.validation
    if assessment.sized and splits > 1:
        these = ", and its interval holds for these sets" * (not assessment.by_splits)
        notes.append(f"The overall AUC is the mean over the test sets, by their size{these}.")
    if by.holdout and splits > 1 and not assessment.by_splits:
        notes.append(f"With only {splits} holdouts, the interval is as wide as that of a single one.")
    if failed := sum(cell.record.status == "failed" for cell in comparison.cells):
        notes.append(f"{failed} of {len(comparison.cells)} cells failed, and could not win.")
    return tuple(notes)

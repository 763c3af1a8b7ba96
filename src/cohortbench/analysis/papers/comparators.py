"""A model against a clinical score, on the same patients."""

from dataclasses import dataclass

import numpy as np

from cohortbench.analysis.inference import (
    Difference,
    Interval,
    auc_interval,
    corrected_t,
    corrected_t_test,
    delong_interval,
    delong_test,
    least_error,
    rarer_count,
)
from cohortbench.analysis.papers.rerun import Result
from cohortbench.cohorts.cohort import ClinicalScore, Cohort
from cohortbench.methods.table import Floats, Ints
from cohortbench.metrics.ranking import auc


@dataclass(frozen=True)
class Contest:
    """AUCs on the patients whom the score can rate. `label` names the test set, and is empty for folds."""

    label: str
    patients: int
    events: int
    model: Interval
    score: Interval
    difference: Difference


def contests(result: Result, score: ClinicalScore) -> list[Contest]:
    """One per test set that was set aside, by DeLong's test; or one over the folds, by the corrected t."""
    cohort, splits = result.comparison.cohort, result.comparison.splits
    tests = []
    for split, scores in zip(splits.outer, result.scored.predictions().by_split(splits), strict=True):
        rated = ~np.isnan(score.values[split.test])
        if len(np.unique(cohort.y[split.test[rated]])) == 2:
            tests.append((split.label, split.test[rated], scores[rated]))
    if result.protocol.validation.fixed_test:
        return [_on_test_set(cohort, score, *test) for test in tests]
    if len(tests) < 2:
        return []
    model = np.array([auc(cohort.y[rows], scores) for _, rows, scores in tests])
    rival = np.array([auc(cohort.y[rows], score.values[rows]) for _, rows, _ in tests])
    rows = np.unique(np.concatenate([rows for _, rows, _ in tests]))
    rarer, overlap = (
        rarer_count(cohort.y[rows], _groups(cohort, rows)),
        1 / (result.protocol.validation.folds - 1),
    )
    intervals = (auc_interval(corrected_t(each, overlap), rarer) for each in (model, rival))
    difference = corrected_t_test(model, rival, overlap, least=least_error(rarer))
    return [Contest("", len(rows), int(cohort.y[rows].sum()), next(intervals), next(intervals), difference)]


def _on_test_set(cohort: Cohort, score: ClinicalScore, label: str, rows: Ints, scores: Floats) -> Contest:
    y, rival, groups = cohort.y[rows], score.values[rows], _groups(cohort, rows)
    model, its = (delong_interval(y, each, groups) for each in (scores, rival))
    return Contest(label, len(y), int(y.sum()), model, its, delong_test(y, scores, rival, groups))


def _groups(cohort: Cohort, rows: Ints) -> Ints | None:
    return None if cohort.groups is None else cohort.groups[rows]

from dataclasses import replace

import numpy as np
from pytest import approx

from cohortbench.analysis.inference import holm
from cohortbench.cohorts.cohort import ClinicalScore
from cohortbench.metrics.ranking import auc
from tests.analysis.plain import corrected_t_test, delong_test
from tests.analysis.studies import TEST_SET, cohort, judged, labels


def with_scores(made):
    partial = np.where(np.arange(len(made.y)) % 3, made.x[:, 0], np.nan)
    blank = np.full(len(made.y), np.nan)
    return replace(made, scores=(ClinicalScore("partial", partial), ClinicalScore("blank", blank)))


def test_a_clinical_score_is_compared_on_the_patients_that_it_can_score(tmp_path):
    made = with_scores(cohort(300))
    comparison, found = judged(tmp_path, made, classifiers=["gaussian_nb"])
    folds = []
    scores = found.winner.cell.predictions().by_split
    for split, own in zip(comparison.splits.outer, scores, strict=True):
        rows = split.test[known := split.test % 3 > 0]
        folds.append([auc(made.y[rows], own[known]), auc(made.y[rows], made.x[rows, 0])])
    logistic, clinical = found.rivals.rivals
    assert vars(clinical.difference) == approx(vars(corrected_t_test(*np.transpose(folds), 1 / 4)))
    assert (logistic.rows, clinical.rows) == (300, 200)
    assert [logistic.p_holm, clinical.p_holm] == holm([logistic.difference.p, clinical.difference.p])
    assert found.rivals.not_compared[0].startswith("blank")


def test_a_fixed_test_set_uses_paired_delong(tmp_path):
    made = cohort(400, partition=labels(develop=200, test=200))
    comparison, found = judged(tmp_path, made, classifiers=["knn"], validation=TEST_SET)
    scores = (each.predictions().scores for each in (found.winner.cell, comparison.baseline))
    assert vars(found.rivals.rivals[0].difference) == approx(vars(delong_test(made.y[200:], *scores)))


def test_a_simpler_pipeline_is_recommended_only_where_shown_to_be_as_good(tmp_path):
    large, small = (
        judged(tmp_path / str(rows), cohort(rows), classifiers=["gaussian_nb"])[1].rivals
        for rows in (3000, 100)
    )
    assert large.recommended.family == "ridge logistic regression"
    assert large.recommended.difference.low > -0.02
    assert small.simpler[0].difference.p > 0.05 and small.recommended is None


def test_logistic_regression_is_not_recommended_where_it_misses_the_signal(tmp_path):
    made = cohort(600)
    made.y[:] = np.abs(made.x[:, 0]) > 1
    grid = {"selectors": ["none", {"pca": {"k": [2, 3]}}], "classifiers": ["logistic", "gaussian_nb"]}
    rivals = judged(tmp_path, made, **grid)[1].rivals
    assert rivals.rivals[0].difference.low > 0.3
    assert len(rivals.simpler) == 2 and rivals.recommended is None


def test_nothing_is_recommended_when_nothing_beats_chance(tmp_path):
    found = judged(tmp_path, cohort(1000, signal=0), classifiers=["gaussian_nb"], margin=0.2)[1]
    assert found.winner.beats_chance is False
    assert found.rivals.simpler[0].within_margin and found.rivals.recommended is None

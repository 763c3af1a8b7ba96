import numpy as np

from cohortbench.analysis.verdict import mean_ranks
from tests.analysis.studies import cohort, results_of

QUICK = {"nested": False, "repeats": 1}


def test_methods_are_ranked_in_each_cohort_and_equals_share_a_rank(tmp_path):
    curved = cohort(seed=2)
    curved.y[:] = np.abs(curved.x[:, 0]) > 1
    grid = {"classifiers": ["knn", "logistic"], "resampling": ["none", "threshold"], "validation": QUICK}
    classifiers, resampling = mean_ranks(results_of(tmp_path, cohort(), cohort(seed=1), curved, **grid))
    assert [(each.method, each.ranks) for each in classifiers.methods] == [
        ("logistic", (1, 1, 2)),
        ("knn", (2, 2, 1)),
    ]
    assert [each.mean_rank for each in resampling.methods] == [1.5, 1.5]


def test_lower_losses_rank_first_and_a_method_without_scores_is_left_out(tmp_path):
    grid = {"classifiers": ["majority", "svm_linear", "logistic"], "metric": "brier", "validation": QUICK}
    [ranking] = mean_ranks(results_of(tmp_path, cohort(), cohort(seed=1), **grid))
    assert [each.method for each in ranking.methods] == ["logistic", "majority"]
    assert ranking.left_out == ("svm_linear",)
    assert mean_ranks(results_of(tmp_path, cohort(), **grid)) == ()

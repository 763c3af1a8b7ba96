import numpy as np
from pytest import approx

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.selection import stability
from tests.analysis.studies import cell, cohort, judged


def test_stability_is_kunchevas_index_for_sets_of_one_size():
    # Sets of 2 from 5 that overlap in 1, 1 and 2: (r * 5 - 4) / (2 * 3) is 1/6, 1/6 and 1.
    kept = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 1, 0, 0, 0]], dtype=bool)
    assert stability(kept) == approx(4 / 9)
    assert stability(np.random.default_rng(0).random((200, 50)) < 0.3) == approx(0, abs=0.01)
    assert isinstance(stability(kept[:1]), Unanswered)


def test_real_predictors_are_kept_and_dropping_noise_helps(tmp_path):
    selectors = ["none", {"chi2": {"k": 2}}, {"pca": {"k": 3}}]
    comparison, found = judged(tmp_path, cohort(300, 60, signal=2), selectors=selectors)
    none, chi2, pca = found.selection.effects
    assert chi2.kept.shares[:3] == (("x0", 1), ("x1", 1), ("x2", 0))
    assert chi2.kept.stability == found.selection.winner.stability == 1
    assert [each.kept.features for each in (none, chi2, pca)] == [60, 2, 3]
    assert chi2.auc.estimate == approx(cell(comparison, "chi2(k=2) + logistic + none").record.metrics["auc"])
    assert chi2.against_none.difference.low > 0 > pca.against_none.difference.high
    assert none.against_none is None
    assert isinstance(none.kept.stability, Unanswered) and isinstance(pca.kept.stability, Unanswered)

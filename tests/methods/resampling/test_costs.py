from dataclasses import dataclass

import numpy as np
import pytest

from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Constant, Skip
from cohortbench.methods.build import build_learner
from cohortbench.methods.resampling.metacost import bag
from cohortbench.methods.sharing import Memo, logging_fits, sharing
from cohortbench.metrics.ranking import auc
from cohortbench.specs.choices import choose
from tests.support import make, mixed_table, reference_table, weka_out_of_fold


def learner(classifier, resampling):
    return build_learner(choose("classifier", classifier), choose("resampling", resampling))


def relabelled(table, classifier, **options):
    return stages.resample(table, make("resampling", "metacost", **options), classifier)


@pytest.mark.parametrize("ratio", [3, 10, 50])
@pytest.mark.parametrize("name", ["thoracic", "cleveland", "hepatitis"])
def test_metacost_over_a_linear_svm_agrees_with_weka(name, ratio):
    _, table = reference_table(name)
    fold, weka = (weka_out_of_fold(name)[key] for key in ("fold", f"MetaCost_SMO_{ratio}"))
    method, ours = learner("svm_linear", {"metacost": {"ratio": ratio}}), np.empty(len(table))
    for each in range(10):
        train = table.rows(np.flatnonzero(fold != each), f"fold {each}")
        ours[fold == each] = stages.fit(train, method).score(table.x[fold == each]) > method.cut
    assert np.mean(ours == weka) >= 0.87
    assert np.mean(ours == table.y) == pytest.approx(np.mean(weka == table.y), abs=0.04)
    assert auc(table.y, ours) == pytest.approx(auc(table.y, weka), abs=0.05)


def test_metacost_labels_by_least_expected_cost_over_scikit_learn_bags():
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = mixed_table().columns(np.array([0, 2, 4]))
    peer = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    bags = [bag(table, number, as_counts=False) for number in range(10)]
    risks = np.array([peer.fit(rows.x, rows.y).predict_proba(table.x)[:, 1] for rows in bags])
    logistic = make("classifier", "logistic")
    for ratio in (0.5, 4, 20):
        assert np.array_equal(
            relabelled(table, logistic, ratio=ratio).y, risks.mean(axis=0) > 1 / (1 + ratio)
        )
        votes = (risks > 0.5).sum(axis=0)
        assert np.array_equal(
            relabelled(table, logistic, ratio=ratio, votes="hard").y, votes * ratio > 10 - votes
        )


def test_a_bag_as_counts_holds_the_same_patients_and_copies_share_a_group():
    table = mixed_table()
    counted, copied = bag(table, 3, as_counts=True), bag(table, 3, as_counts=False)
    assert counted.counted and len(counted) < len(copied) == len(table)
    assert np.array_equal(np.repeat(counted.x, counted.weights.astype(int), axis=0), copied.x)
    assert np.array_equal(table.x[copied.groups], copied.x)


def test_every_ratio_shares_the_bags_and_equal_labels_share_the_refit():
    sizes = []

    @dataclass(frozen=True)
    class Counting(Classifier):
        def fit(self, train):
            sizes.append(len(train))
            return make("classifier", "svm_linear").fit(train)

    table, memo = mixed_table(), Memo(1 << 24)
    with sharing(memo):
        for ratio in (10, 50, 200):
            stages.fit(relabelled(table, Counting(), ratio=ratio), Counting())
        assert len(sizes) == 10 + 1
        stages.fit(bag(table, 0, as_counts=False), Counting())
    assert len(sizes) == 12, "a bag's model must not stay in the memo"


def test_relabelling_every_row_gives_a_model_that_says_it_always_predicts_the_event():
    table = mixed_table()
    with logging_fits() as fit_log:
        model = stages.fit(table, learner("majority", {"metacost": {"ratio": 200}}))
    assert (model.score(table.x) == 1).all() and "always predicts the event" in " ".join(fit_log.notes)


def test_a_bag_without_events_casts_its_vote_without_a_warning():
    table = mixed_table(30).relabelled(np.arange(30) == 0)
    assert any(not bag(table, number, as_counts=True).y.any() for number in range(10))
    with logging_fits() as fit_log:
        labels = relabelled(table, make("classifier", "majority"), ratio=1).y
    assert not labels.any() and not fit_log.notes


def test_threshold_moves_the_cut_and_leaves_the_model_alone():
    table, moved = mixed_table(), learner("logistic", {"threshold": {"ratio": 4}})
    assert moved.cut == 0.2 and moved.resampled(table) is table
    assert not isinstance(moved.fit(table), Constant)


def test_threshold_skips_margins_and_names_the_remedy():
    with pytest.raises(Skip, match="calibrate"):
        _ = learner("svm_linear", "threshold").cut
    assert learner({"svm_linear": {"calibrate": "platt"}}, "threshold").cut == 1 / 11


@pytest.mark.parametrize("name", ["class_weight", "metacost"])
def test_a_cost_ratio_survives_calibration(name):
    table, called = mixed_table(), []
    for ratio in (1, 20):
        method = learner({"logistic": {"calibrate": "platt"}}, {name: {"ratio": ratio}})
        called.append(np.mean(stages.fit(table, method).score(table.x) > method.cut))
    assert called[1] > called[0] + 0.25

from dataclasses import dataclass, field

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from cohortbench.methods.base import Classifier
from cohortbench.methods.classifiers.adaboost import AdaBoost, Vote
from cohortbench.methods.classifiers.stump import Stump
from cohortbench.methods.table import Table
from cohortbench.metrics.ranking import auc
from cohortbench.outcomes import Outcome
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table, weighted, wide_table
from tests.support import make, mixed_table


def boosted(base="stump", **options):
    return make("classifier", "adaboost", classifier=base, **options)


@dataclass(frozen=True, eq=False)
class Recording(Classifier):
    """A stump that keeps the tables it is given."""

    takes_weights: bool
    tables: list = field(default_factory=list)

    def can(self, ability):
        return ability == "probabilities" or (ability == "weights" and self.takes_weights)

    def fit(self, train):
        self.tables.append(train)
        return Stump().fit(train)


@pytest.mark.parametrize("cohort", COHORTS)
@pytest.mark.parametrize(
    ("base", "column"), [("naive_bayes", "NaiveBayes"), ("c45", "J48"), ("simple_logistic", "SimpleLogistic")]
)
def test_out_of_fold_risks_are_wekas(cohort, base, column):
    _, ours, weka = beside_weka(boosted(base), cohort, f"AdaBoostM1_{column}")
    np.testing.assert_allclose(ours, weka, atol=1e-6, rtol=0)


@pytest.mark.parametrize("ratio", [1, 3])
def test_boosted_stumps_vote_as_scikit_learns_do(ratio):
    table, test = weighted(wide_table(300, 5), ratio), wide_table(200, 5, seed=1).x
    peer = AdaBoostClassifier(
        DecisionTreeClassifier(criterion="entropy", max_depth=1), n_estimators=10, random_state=0
    )
    peer.fit(table.x, table.y, table.weights)
    model = boosted().fit(table)
    np.testing.assert_allclose(model.say, peer.estimator_weights_)
    assert np.array_equal(model.score(test) > 0.5, peer.predict(test))


def test_a_stump_sets_one_level_against_the_rest_and_gives_blanks_a_branch():
    x = np.array([[0, 0, 1, 1, 2, 2, np.nan, np.nan]]).T
    model = Stump().fit(Table(x, Outcome([0, 0, 1, 1, 0, 0, 0, 1]), np.array([3]), np.array([False])))
    assert model.score(np.array([[0], [1], [2], [np.nan]])).tolist() == [0, 1, 0, 0.5]


def test_a_stump_that_saw_no_blank_gives_one_the_prevalence():
    model = Stump().fit(numeric_table([[1], [2], [3], [7]], [0, 0, 0, 1]))
    assert model.score(np.array([[5], [5.1], [np.nan]])).tolist() == [0, 1, 0.25]


def test_rounds_start_from_the_given_weights_keep_their_sum_and_even_out_the_last_error():
    table, base = weighted(mixed_table(), 5), Recording(True)
    model = AdaBoost(base, 4).fit(table)
    assert len(base.tables) == 4 and np.array_equal(base.tables[0].weights, table.weights)
    for member, following in zip(model.members, base.tables[1:], strict=False):
        wrong = (member.score(table.x) > 0.5) != table.y
        assert following.weights[wrong].sum() == pytest.approx(table.weights.sum() / 2)
        assert following.weights[~wrong].sum() == pytest.approx(table.weights.sum() / 2)


def test_a_classifier_without_weights_gets_rows_drawn_by_weight_with_copies_grouped():
    table, base = weighted(mixed_table(1000), 9), Recording(False)
    AdaBoost(base, 3).fit(table)
    assert base.tables[0].y.mean() == pytest.approx(table.prevalence, abs=0.04)
    for drawn in base.tables:
        assert drawn.weights is None and len(drawn) == 1000 and np.array_equal(drawn.x, table.x[drawn.groups])


def test_a_perfect_draw_is_repeated_ten_times_at_most():
    base = Recording(False)
    AdaBoost(base, 5).fit(numeric_table(np.arange(60)[:, None] % 2, np.arange(60) % 2))
    assert len(base.tables) == 10


@pytest.mark.parametrize("base", ["cart", "majority"])
def test_a_first_round_that_cannot_be_improved_on_stands_alone(base):
    table, test = mixed_table(), mixed_table(seed=1).x
    assert np.array_equal(
        boosted(base).fit(table).score(test), make("classifier", base).fit(table).score(test)
    )


@pytest.mark.parametrize("base", ["svm_linear", "svm_rbf", "mlp", "knn", {"c45": {"tune": True}}])
def test_any_classifier_can_be_boosted_and_lends_its_abilities(base):
    adaboost, test = boosted(base, rounds=3), mixed_table(300, seed=1)
    model = adaboost.fit(mixed_table(200))
    scores = model.score(test.x)
    assert isinstance(model, Vote) and auc(test.y, scores) > 0.75
    assert ((scores > adaboost.cut) == test.y).mean() > 0.7
    assert (scores.min() < 0) == (base in ("svm_linear", "svm_rbf")) != adaboost.can("probabilities")
    assert all(adaboost.can(each) == adaboost.classifier.can(each) for each in ("missing", "keeps_rows"))
    assert adaboost.can("weights") and not adaboost.can("counts")


def test_class_weights_make_a_boosted_svm_find_more_events():
    table, test = mixed_table(400), mixed_table(400, seed=1).x
    table = table.relabelled(table.y * (np.arange(400) % 3 == 0))
    plain, heavy = (boosted("svm_linear").fit(each).score(test) > 0 for each in (table, weighted(table, 7)))
    assert heavy.sum() > 2 * plain.sum()

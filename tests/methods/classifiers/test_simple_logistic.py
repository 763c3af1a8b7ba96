import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from cohortbench.methods.classifiers import simple_logistic
from cohortbench.methods.encoding import encode
from cohortbench.metrics.ranking import auc
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table, weighted
from tests.support import make, mixed_table, reference_json, reference_table, weka_out_of_fold

SIMPLE = make("classifier", "simple_logistic")


def additive(table, **options):
    return make("classifier", "simple_logistic", **options).fit(table).model.model


@pytest.mark.parametrize("cohort", COHORTS)
def test_out_of_fold_classes_and_auc_are_wekas(cohort):
    y, ours, weka = beside_weka(SIMPLE, cohort, "SimpleLogistic")
    assert np.array_equal(ours > 0.5, weka > 0.5)
    assert auc(y, ours) == pytest.approx(auc(y, weka), abs=0.002)


@pytest.mark.parametrize("cohort", COHORTS)
def test_inner_folds_stop_where_wekas_do_and_then_give_its_risks(cohort):
    counts = reference_json("weka/runs.json", cohort)["SimpleLogistic"]
    weka = weka_out_of_fold(cohort)
    table, differences = reference_table(cohort)[1], []
    for fold, count in enumerate(counts["iterations_by_fold"][cohort]):
        train, held_out = table.rows(np.flatnonzero(weka["fold"] != fold)), weka["fold"] == fold
        differences.append(abs(additive(train).iterations - count))
        model = make("classifier", "simple_logistic", iterations=count or None).fit(train)
        np.testing.assert_allclose(
            model.score(table.x[held_out]), weka["SimpleLogistic"][held_out], atol=1e-9
        )
    # In one Cleveland fold two columns fit exactly equally well, and rounding chooses between them.
    assert sum(differences) <= (cohort == "cleveland")


def test_the_first_step_is_least_squares_on_responses_of_two():
    table = numeric_table([[0, 5], [0, 1], [0, 5], [0, 1], [1, 5], [1, 1]], [0, 0, 0, 1, 1, 1])
    risks = make("classifier", "simple_logistic", iterations=1).fit(table).score(table.x[[0, 5]])
    np.testing.assert_allclose(np.log(risks / (1 - risks)), [-1, 2])


@pytest.mark.parametrize("table", [mixed_table(300), weighted(mixed_table(300), 4)])
def test_many_steps_reach_the_maximum_likelihood(table):
    z = encode(table)[1]
    peer = LogisticRegression(C=1e9, tol=1e-10, max_iter=1000).fit(z, table.y, table.weights)
    found = make("classifier", "simple_logistic", iterations=1000).fit(table).score(table.x)
    np.testing.assert_allclose(found, peer.predict_proba(z)[:, 1], atol=1e-5)


def test_stopping_early_leaves_most_noise_columns_out():
    model = additive(mixed_table(300, noise=60))
    assert model.slopes[0] > 0 and np.count_nonzero(model.slopes[6:]) < 20
    assert additive(mixed_table(300), max_iterations=2).iterations <= 2


def test_copies_of_a_patient_are_held_out_together(monkeypatch):
    table, add_errors, held_out = mixed_table(60).copies(np.arange(180) % 60), simple_logistic._add_errors, []

    def recording(*arguments):
        held_out.extend(set(table.groups[arguments[3]]))
        return add_errors(*arguments)

    monkeypatch.setattr(simple_logistic, "_add_errors", recording)
    SIMPLE.fit(table)
    assert sorted(held_out) == list(range(60))


def test_separable_rows_give_finite_slopes_however_long_it_runs():
    table = numeric_table(np.arange(10)[:, None] >= 5, np.arange(10) >= 5)
    model = make("classifier", "simple_logistic", iterations=5000).fit(table)
    np.testing.assert_allclose(model.score(table.x), table.y, atol=1e-9)

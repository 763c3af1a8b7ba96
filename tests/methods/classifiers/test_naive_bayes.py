from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest

from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table
from tests.support import make, mixed_table

BAYES = make("classifier", "naive_bayes")


@pytest.mark.parametrize("cohort", COHORTS)
def test_out_of_fold_risks_are_wekas(cohort):
    _, ours, weka = beside_weka(BAYES, cohort, "NaiveBayes")
    np.testing.assert_allclose(ours, weka, atol=1e-9, rtol=0)


def test_counts_start_at_one_and_skip_blanks():
    x = np.array([[0], [0], [1], [1], [np.nan]])
    table = Table(
        x, Outcome([0, 0, 0, 1, 1]), np.array([3]), np.array([False]), weights=np.array([1, 1, 1, 2, 1.5])
    )
    prior = 4.5 / 4
    odds = prior * np.array([(1 / 5) / (3 / 6), (3 / 5) / (2 / 6), (1 / 5) / (1 / 6), 1])
    np.testing.assert_allclose(BAYES.fit(table).score(np.array([[0], [1], [2], [np.nan]])), odds / (1 + odds))


def test_a_number_is_rounded_to_the_mean_gap_and_its_spread_has_a_floor():
    # The step is 3, so the training values become 0, 3, 6 and 6, and the new value becomes 3.
    table = numeric_table([[0], [2], [6], [6]], [0, 0, 1, 1])
    other, event = (curve.cdf(4.5) - curve.cdf(1.5) for curve in (NormalDist(1.5, 1.5), NormalDist(6, 0.5)))
    assert BAYES.fit(table).score(np.array([[4.0]])) == pytest.approx(event / (event + other))


def test_a_blank_column_says_nothing():
    table = mixed_table()
    emptied = replace(table, x=table.x * [1, 1, 1, 1, 1, np.nan])
    without = BAYES.fit(table.columns(np.arange(5))).score(table.x[:, :5])
    np.testing.assert_allclose(BAYES.fit(emptied).score(table.x), without, atol=1e-12)


def test_thousands_of_columns_do_not_underflow():
    y = np.arange(40) % 2
    table = numeric_table(np.random.default_rng(0).normal(size=(40, 3000)) + y[:, None], y)
    np.testing.assert_allclose(BAYES.fit(table).score(table.x), y, atol=1e-9)


def test_scores_alone_are_those_of_a_fit_to_each_column():
    table = mixed_table(blanks=0.1)
    each = [BAYES.fit(table.columns([at])).score(table.x[:, [at]]) for at in range(table.width)]
    np.testing.assert_allclose(BAYES.fit(table).scores_alone(table.x), each, rtol=1e-10)

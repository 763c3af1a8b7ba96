from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cohortbench.methods.classifiers.newton import fit_logistic, standard_errors
from cohortbench.methods.sharing import logging_fits
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table, one_hot, weighted, wide_table
from tests.support import make, mixed_table


@pytest.mark.parametrize("c", [0.01, 1, 100])
@pytest.mark.parametrize("table", [mixed_table(), weighted(mixed_table(1200), 200), wide_table()])
def test_risks_equal_scikit_learns_at_convergence(table, c):
    peer = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-12)
    peer = make_pipeline(one_hot(table), StandardScaler(), peer)
    peer.fit(table.x, table.y, logisticregression__sample_weight=table.weights)
    x = np.where(table.nominal, table.x, table.x[::-1])
    ours = make("classifier", "logistic", c=c).fit(table).score(x)
    np.testing.assert_allclose(ours, peer.predict_proba(x)[:, 1], atol=1e-6)


@pytest.mark.parametrize("cohort", COHORTS)
def test_a_huge_c_gives_wekas_risks(cohort):
    _, ours, weka = beside_weka(make("classifier", "logistic", c=1e8), cohort, "Logistic")
    assert np.mean(np.abs(ours - weka) <= 1e-3) >= 0.99
    assert np.abs(ours - weka).max() <= 0.02


@given(st.lists(st.integers(1, 60), min_size=4, max_size=4))
def test_a_two_by_two_table_gives_its_log_odds_ratio_and_woolfs_standard_error(cells):
    counts = a, b, c, d = np.array(cells, dtype=float)
    z, y = np.array([[1.0], [1], [0], [0]]), np.array([1, 0, 1, 0])
    solution = fit_logistic(z, y, counts)
    assert solution.coefficients[0] == pytest.approx(np.log(a * d / (b * c)), abs=1e-6)
    assert standard_errors(z, solution, counts)[0] == pytest.approx(np.sqrt((1 / counts).sum()), rel=1e-5)
    assert solution.deviance == pytest.approx(-2 * counts @ np.log(counts / [a + b, a + b, c + d, c + d]))


def test_a_repeated_column_changes_no_unpenalised_fit():
    table = mixed_table()
    once, twice = fit_logistic(table.x, table.y), fit_logistic(np.hstack([table.x, table.x[:, :1]]), table.y)
    assert twice.converged
    assert twice.deviance == pytest.approx(once.deviance)


def test_separation_without_a_penalty_is_finite_and_not_called_converged():
    solution = fit_logistic(np.array([[-2.0], [-1], [1], [2]]), np.array([0, 0, 1, 1]))
    assert not solution.converged
    assert 10 < solution.coefficients[0] < np.inf


def test_a_fit_that_does_not_converge_says_so():
    with logging_fits() as fit_log:
        make("classifier", "logistic", c=1e200).fit(numeric_table([[-2], [-1], [1], [2]], [0, 0, 1, 1]))
    assert "did not converge" in "".join(fit_log.notes)


def test_standard_errors_of_a_wide_table_equal_those_from_the_full_information_matrix():
    table = wide_table()
    solution = fit_logistic(table.x, table.y, penalty=2.0)
    risk = 1 / (1 + np.exp(-table.x @ solution.coefficients - solution.intercept))
    design = np.column_stack([table.x, np.ones(len(table))])
    information = design.T * (risk * (1 - risk)) @ design + np.diag([2.0] * table.width + [0])
    expected = np.sqrt(np.linalg.inv(information).diagonal()[:-1])
    np.testing.assert_allclose(standard_errors(table.x, solution, penalty=2.0), expected, rtol=1e-8)


def test_importance_is_the_wald_statistic_against_the_commonest_level():
    counts = [10, 20, 50, 40, 25, 5]
    x, y = np.repeat([0, 0, 1, 1, 2, 2], counts)[:, None], np.repeat([0, 1] * 3, counts)
    table = replace(numeric_table(x, y), levels=np.array([3]))
    expected = np.log(40 * 25 / (50 * 5)) / np.sqrt(1 / 50 + 1 / 40 + 1 / 25 + 1 / 5)
    assert make("classifier", "logistic", c=1e8).importance(table) == pytest.approx([expected])


@pytest.mark.parametrize("table", [mixed_table(), wide_table()])
def test_a_soft_target_counts_as_a_row_of_each_outcome(table):
    rows = len(table)
    targets = np.where(table.y == 1, 0.9, np.linspace(0, 0.4, rows))
    soft = fit_logistic(table.x, targets, penalty=1.0)
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    peer.fit(np.tile(table.x, (2, 1)), np.repeat([1, 0], rows), np.append(targets, 1 - targets))
    assert [*soft.coefficients, soft.intercept] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=1e-6)


@pytest.mark.parametrize(
    "table", [weighted(mixed_table(), 3), wide_table(), mixed_table().columns(np.arange(0))]
)
def test_a_fit_with_an_offset_meets_the_conditions_for_an_optimum(table):
    offset = np.linspace(-9, 3, len(table))
    solution = fit_logistic(table.x, table.y, table.weights, 2.0, offset=offset)
    risks = 1 / (1 + np.exp(-offset - table.x @ solution.coefficients - solution.intercept))
    residuals = table.row_weights * (table.y - risks)
    assert residuals.sum() == pytest.approx(0, abs=1e-6)
    assert residuals @ table.x == pytest.approx(2.0 * solution.coefficients, abs=1e-6)

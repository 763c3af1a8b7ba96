import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cohortbench.analysis import curves
from cohortbench.analysis.calibration import _fits, calibration, calibration_curve
from tests.analysis.reference import RISKS, R, Y

ONES = np.ones(len(Y))


@pytest.mark.parametrize("model", RISKS)
def test_calibration_matches_r(model):
    found, expected = calibration(Y, RISKS[model]), R[model]
    assert found.slope.estimate == approx(expected["calibration_slope"], abs=1e-6)
    assert found.intercept.estimate == approx(expected["calibration_intercept_slope_fixed"], abs=1e-6)
    _, line = _fits(Y, RISKS[model], ONES)
    assert line.solution.intercept == approx(expected["calibration_intercept_joint"], abs=1e-6)
    assert found.brier == approx(expected["brier"], abs=1e-9)


def test_the_curves_do_not_wait_for_numba_or_scipy_stats():
    code = "import sys, cohortbench.analysis.curves; print({'numba', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("model", RISKS)
def test_net_benefit_matches_r(model):
    curve = curves.decision_curve(Y, RISKS[model], R["thresholds"])
    assert curve.model == approx(R[model]["net_benefit"], abs=1e-9)
    assert curve.treat_all == approx(R["net_benefit_treat_all"], abs=1e-9)


def test_repeats_do_not_narrow_calibration_intervals():
    once = calibration(Y, RISKS["p_a"])
    often = calibration(*(np.tile(each, 5) for each in (Y, RISKS["p_a"], np.arange(len(Y)))))
    assert often.slope.low == approx(once.slope.low, abs=0.01)
    assert often.bins[4].observed.high == approx(once.bins[4].observed.high, abs=0.03)


def test_constant_or_separating_risks_have_no_slope():
    constant = calibration(Y, np.full(len(Y), 0.999))
    assert constant.slope is None
    assert constant.intercept.estimate == approx(np.log(137 / 160) - np.log(999))
    assert calibration(Y, 0.2 + 0.6 * Y).slope is None


def test_risks_of_zero_and_one_have_a_slope_but_no_intercept():
    found = calibration(Y, RISKS["p_a"].round())
    assert 0 < found.slope.estimate < 0.2
    assert found.intercept is None


@given(st.integers(1, 400), st.integers(1, 30))
def test_no_calibration_bin_has_under_ten_patients(rows, distinct):
    random = np.random.default_rng(rows)
    bins = calibration_curve(random.integers(2, size=rows), random.integers(distinct, size=rows) / 30)
    assert len(bins) <= 10 and all(each.patients >= 10 for each in bins)
    assert sum(each.patients for each in bins) == (rows if rows >= 10 else 0)


def test_roc_is_averaged_by_fold_so_scales_do_not_mix():
    risks = RISKS["p_b"]
    curve = curves.roc_curve(
        [(Y, risks, ONES), (Y, 100 * risks - 500, ONES), (np.ones(3, int), np.zeros(3), np.ones(3))]
    )
    assert curve.sensitivity == approx(curves.roc_curve([(Y, risks, ONES)]).sensitivity)
    assert np.trapezoid(curve.sensitivity, curve.false_positive_rate) == approx(R["p_b"]["auc"], abs=0.003)


def test_constant_scores_give_the_diagonal_and_the_prevalence():
    folds = [(Y, np.zeros(len(Y)), ONES)]
    roc = curves.roc_curve(folds)
    assert roc.sensitivity == approx(roc.false_positive_rate)
    assert curves.precision_recall_curve(folds).precision == approx([137 / 297] * 50)


def test_precision_and_cost_by_hand():
    y, risks = np.array([1, 0, 1, 0]), np.array([0.9, 0.6, 0.3, 0.1])
    assert curves.precision_recall_curve([(y, risks, np.ones(len(y)))]).precision == approx(
        [1] * 25 + [2 / 3] * 25
    )
    assert curves.cost_curve(y, risks, [2, 4]) == curves.CostCurve((2, 4), (0.75, 0.25), (0.5, 0.5), (1, 2))

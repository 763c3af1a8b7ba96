import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cohortbench.analysis import inference
from tests.analysis import plain
from tests.analysis.reference import RISKS, R, Y


@pytest.mark.parametrize("model", RISKS)
def test_delong_matches_proc(model):
    interval = inference.delong_interval(Y, RISKS[model])
    assert plain.delong_variance(Y, RISKS[model]) == approx(R[model]["delong_variance"], abs=1e-12)
    assert interval.estimate == approx(R[model]["auc"], abs=1e-9)
    assert [interval.low, interval.high] == approx(R[model]["delong_ci95"], abs=1e-9)


def test_paired_delong_matches_proc():
    test = plain.delong_test(Y, RISKS["p_a"], RISKS["p_b"])
    assert test.p == approx(R["paired_delong"]["p"], abs=1e-9)
    assert [test.low, test.high] == approx(R["paired_delong"]["difference_ci95"], abs=1e-9)


@given(st.integers(0, 1000))
def test_delong_equals_its_definition_over_all_pairs(seed):
    random = np.random.default_rng(seed)
    y, scores = random.permutation([1] * 7 + [0] * 12), random.integers(5, size=19).astype(float)
    wins = (np.sign(scores[y == 1][:, None] - scores[y == 0]) + 1) / 2
    expected = wins.mean(axis=1).var(ddof=1) / 7 + wins.mean(axis=0).var(ddof=1) / 12
    assert plain.delong_variance(y, scores) == approx(expected)


def test_copies_of_a_patient_add_no_precision():
    y, scores, groups = (np.tile(each, 4) for each in (Y, RISKS["p_a"], np.arange(len(Y))))
    assert plain.delong_variance(y, scores, groups) == approx(R["p_a"]["delong_variance"], rel=0.01)
    assert plain.delong_variance(y, scores) < R["p_a"]["delong_variance"] / 3.9


def test_perfect_separation_of_few_patients_is_not_certain():
    y = np.repeat([0, 1], [40, 6])
    interval = inference.delong_interval(y, y.astype(float))
    assert (interval.estimate, interval.high) == (1, 1)
    assert interval.low == approx(1 - (1 - 0.025 ** (1 / 6)) / 2)
    tie = plain.delong_test(y, y.astype(float), y * 2.0)
    assert tie.p == 1 and tie.low < -0.1


def test_one_event_says_nothing():
    interval = inference.delong_interval(np.array([0, 0, 0, 1]), np.arange(4.0))
    assert (interval.low, interval.high) == (0, 1)


def test_corrected_t_by_hand():
    # Mean 0.7, variance 0.00625, times 1/5 + 1/4; t(4) = 2.776445.
    values = np.array([0.6, 0.65, np.nan, 0.7, 0.75, 0.8])
    interval = plain.corrected_t_interval(values, 1 / 4)
    assert [interval.low, interval.high] == approx([0.552757, 0.847243], abs=1e-6)
    assert plain.corrected_t_test(values, np.full(6, interval.low), 1 / 4).p == approx(0.05)


def test_corrected_t_is_never_a_point_nor_out_of_bounds():
    for values in ([0.9], [0.9] * 10, [0.1, 0.9]):
        interval = plain.corrected_t_interval(np.array(values), 1 / 4)
        assert (interval.low, interval.high) == (0, 1)


def test_holm_by_hand():
    assert inference.holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])
    assert inference.holm([0.7, 0.8]) == [1, 1]
    assert inference.holm([]) == []


def test_wilson_by_hand():
    interval = inference.wilson_interval(0.0, 10)
    assert [interval.low, interval.high] == approx([0, 3.841459 / 13.841459])

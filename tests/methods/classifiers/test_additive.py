from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from cohortbench.methods.smooth import basis
from cohortbench.methods.table import Table
from cohortbench.metrics.ranking import auc
from cohortbench.outcomes import Outcome
from tests.support import make


def simulated(rows, truth, columns=6, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    y = random.random(rows) < expit(truth(x))
    return Table(x, Outcome(y), np.zeros(columns, dtype=np.int64), np.zeros(columns, dtype=bool))


def straight(x):
    return x[:, 0] - 0.5 * x[:, 1] - 1


def test_with_many_patients_and_a_straight_truth_it_is_logistic_regression():
    train, new = simulated(20_000, straight), simulated(2000, straight, seed=1).x
    expected = LogisticRegression(C=1e6).fit(train.x, train.y).predict_proba(new)[:, 1]
    assert np.abs(make("classifier", "additive").fit(train).score(new) - expected).mean() < 0.006


@pytest.mark.parametrize(
    "shape", [lambda x: 0.6 * x**2, lambda x: 1.5 * np.maximum(x - 0.5, 0)], ids=["U", "threshold"]
)
def test_it_recovers_a_planted_shape_and_ranks_noise_last(shape):
    train, additive = (
        simulated(8000, lambda x: shape(x[:, 0]) + 0.4 * x[:, 1] - 1.5),
        make("classifier", "additive"),
    )
    grid = np.zeros((21, 6))
    grid[:, 0] = np.linspace(-1.8, 1.8, 21)
    error = logit(additive.fit(train).score(grid)) - shape(grid[:, 0])
    assert np.abs(error - error.mean()).max() < 0.25  # a corner is rounded off
    assert np.argsort(-additive.importance(train))[:2].tolist() == [0, 1]


def test_noise_is_shrunk_away():
    spreads = [
        logit(
            make("classifier", "additive")
            .fit(t := simulated(300, lambda x: 0 * x[:, 0] - 1, 20, seed))
            .score(t.x)
        ).std()
        for seed in range(8)
    ]
    assert np.mean(spreads) < 0.2  # ridge regression has 0.6


def test_units_do_not_matter_and_an_outlier_gets_the_risk_of_the_range_s_end():
    train, additive = simulated(500, straight), make("classifier", "additive")
    model, scaled = additive.fit(train), additive.fit(replace(train, x=train.x * 1000))
    assert scaled.score(train.x * 1000) == pytest.approx(model.score(train.x), abs=1e-6)
    far = np.zeros((2, 6))
    far[:, 0] = 4, 400
    assert len(set(model.score(far))) == 1
    assert not np.isin(model.knots, train.x).any()


def test_copies_of_a_patient_are_no_new_evidence():
    train, additive = simulated(150, straight), make("classifier", "additive")
    copied = train.copies(np.repeat(np.arange(150), 5))
    assert np.abs(additive.fit(copied).score(train.x) - additive.fit(train).score(train.x)).mean() < 0.015


def test_it_finds_signal_among_more_columns_than_rows():
    def truth(x):
        return x[:, :40].sum(axis=1) / 15

    train, new = (simulated(rows, truth, 400, seed) for rows, seed in ((120, 0), (1000, 1)))
    for each in (train, new):
        each.x[:, :40] += 3 * each.y[:, None] - 1.5 * np.random.default_rng(len(each)).normal(
            size=(len(each), 1)
        )
    assert auc(new.y, make("classifier", "additive").fit(train).score(new.x)) > 0.85


def test_it_falls_back_on_fewer_bends(monkeypatch):
    train = simulated(1000, straight)
    assert (basis.smooth_design(train, 4)[0].kinds == basis.BEND).sum() == 24
    monkeypatch.setattr(basis, "MOST_VALUES", 13_000)
    assert (basis.smooth_design(train, 4)[0].kinds == basis.BEND).sum() == 6


@pytest.mark.parametrize(
    "truth",
    [
        lambda x: 1.8 * x[:, 0] * x[:, 1] - 1,
        lambda x: 3.0 * ((x[:, 0] > 0) & (x[:, 1] > 0) & (x[:, 2] < 1)) - 2,
    ],
)
def test_the_blend_finds_interactions_and_is_calibrated(truth):
    train, new = simulated(1500, truth), simulated(20_000, truth, seed=1)
    risks = make("classifier", "blend").fit(train).score(new.x)
    assert auc(new.y, risks) > auc(new.y, truth(new.x)) - 0.02
    assert risks.mean() == pytest.approx(new.y.mean(), abs=0.025)
    assert LogisticRegression(C=1e6).fit(logit(risks)[:, None], new.y).coef_[0, 0] == pytest.approx(
        1, abs=0.15
    )

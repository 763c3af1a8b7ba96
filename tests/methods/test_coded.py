"""A column of many levels, kept as codes, gives what its indicators would."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from cohortbench.methods import coded, stages
from cohortbench.methods.classifiers.newton import ridge_gram
from cohortbench.methods.coded import Coded
from cohortbench.methods.encoding import encode, encode_as_design
from cohortbench.methods.table import Table
from cohortbench.models.packing import pack, unpack
from cohortbench.outcomes import FollowUp, Outcome
from tests.support import make


def table(seed=0, rows=5000):
    random = np.random.default_rng(seed)
    levels = np.array([0, 70, 3, 2, 90, 0])
    x = np.where(levels, (random.random((rows, 6)) ** 2 * levels).astype(int), random.normal(size=(rows, 6)))
    log_odds = x[:, 0] + random.normal(size=70)[x[:, 1].astype(int)] + x[:, 0] * x[:, 5] - 1
    y = (random.random(rows) < 1 / (1 + np.exp(-log_odds))) * 1
    return Table(x, Outcome(y), levels, np.zeros(6, bool), weights=random.uniform(0.5, 2, rows))


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_it_acts_as_the_matrix_that_it_stands_for(seed):
    train, random = table(seed), np.random.default_rng(seed)
    (encoder, design), z = encode_as_design(train), encode(train)[1]
    assert isinstance(design, Coded) and np.allclose(encoder.apply(train.x), z)
    design, dense = (
        design.inserted(3, more := random.normal(size=(2, len(z)))),
        np.insert(z.T, 3, more, axis=0),
    )
    by_term, by_row, none = random.normal(size=len(dense)), random.random(len(z)), np.zeros(len(dense))
    assert np.allclose(by_term @ design, by_term @ dense) and np.allclose(design @ by_row, dense @ by_row)
    assert np.allclose(ridge_gram(design, by_row, none), ridge_gram(dense, by_row, none))
    for key in (5, -1, slice(70, 80), (np.array([0, 4, 100]), slice(None, None, 7))):
        assert np.allclose(design[key], dense[key])


@pytest.mark.parametrize("name", ["logistic", "additive", "xgboost", "cox"])
def test_scores_are_those_of_indicators_and_survive_saving(name, monkeypatch):
    train, new = table(), table(1, 8000).x
    if name == "cox":
        train = replace(
            train, outcome=FollowUp.of(np.linspace(0.1, 2, len(train)).round(2), train.y), weights=None
        )
    model = stages.fit(train, make("classifier", name))
    scores = unpack(*pack(model)).score(new)
    monkeypatch.setattr(coded, "MANY_LEVELS", 1000)
    assert scores == approx(stages.fit(train, make("classifier", name)).score(new), abs=1e-6)


def test_a_blend_learns_both_the_levels_and_an_interaction():
    train, random = table(), np.random.default_rng(2)
    model, x = stages.fit(train, make("classifier", "blend")), np.zeros((70, 6))
    x[:, 1] = np.arange(70)
    rates = np.bincount(train.x[:, 1].astype(int), train.y) / np.bincount(train.x[:, 1].astype(int))
    assert np.corrcoef(model.score(x), rates)[0, 1] > 0.8
    x[:, 0], x[:, 5] = 2, random.choice([-2, 2], 70)
    assert model.score(x)[x[:, 5] > 0].min() > model.score(x)[x[:, 5] < 0].max()

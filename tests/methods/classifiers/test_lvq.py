import numpy as np
import pytest

from cohortbench.methods.classifiers.lvq import Codebook
from tests.methods.classifiers.peers import numeric_table, weighted
from tests.support import make, mixed_table


def test_the_margin_compares_the_nearest_prototype_of_each_outcome():
    codebook = Codebook(np.array([[0.0, 0], [9, 9], [4, 0]]), np.array([0, 0, 1]))
    assert codebook.score(np.array([[0.0, 0], [2, 5], [3, 0]])) == pytest.approx([-1, 0, 0.5])


def test_prototypes_move_to_the_centres_of_separate_clusters():
    y = np.arange(400) % 2
    table = numeric_table(np.random.default_rng(0).normal(size=(400, 8)) + 10 * y[:, None], y)
    model = make("classifier", "lvq", size=2).fit(table)
    centres = model.model.prototypes * model.transform.spread + model.transform.centre
    np.testing.assert_allclose(centres, [[0] * 8, [10] * 8], atol=0.35)


def test_several_prototypes_solve_exclusive_or():
    random = np.random.default_rng(0)
    corners = random.integers(0, 2, (400, 2))
    table = numeric_table(corners + random.normal(0, 0.15, (400, 2)), corners.sum(axis=1) == 1)
    margins = make("classifier", "lvq", size=16).fit(table).score(table.x)
    assert np.mean((margins > 0) == table.y) > 0.97


def test_weighted_events_get_more_prototypes():
    lvq, table = make("classifier", "lvq", size=10), mixed_table()
    assert lvq.fit(table).model.outcomes.sum() == round(10 * table.y.mean())
    assert lvq.fit(weighted(table, 200)).model.outcomes.sum() == 9

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from cohortbench.methods.encoding import encode
from tests.methods.classifiers.peers import numeric_table
from tests.support import make, mixed_table


def every_kind_of_column(rows, seed):
    """Sparse and dense binary, small codes, rounded and continuous: each is tallied in its own way."""
    random = np.random.default_rng(seed)
    normal = random.normal(size=(rows, 7)).astype(np.float32).astype(float)
    x = np.column_stack(
        [
            normal[:, 0] > 1.5,
            normal[:, 1] > -0.5,
            np.maximum(np.round(3 * normal[:, 2] - 2), 0),
            np.round(normal[:, 3]),
            np.round(40 * normal[:, 4]),
            normal[:, 5],
        ]
    )
    return numeric_table(x, normal.sum(axis=1) + normal[:, 6] > 1)


def impurity(y, weights):
    return (weights @ y) * (weights @ (1 - y)) / weights.sum()


def least_impurity(x, y, weights):
    """By trying every cut of every column."""
    sides = (column <= value for column in x.T for value in np.unique(column)[:-1])
    return min(impurity(y[left], weights[left]) + impurity(y[~left], weights[~left]) for left in sides)


@given(st.integers(20, 150), st.integers(0, 1000), st.booleans())
def test_every_node_takes_a_best_split_at_a_midpoint_until_leaves_are_pure(rows, seed, weighted):
    table = every_kind_of_column(rows, seed)
    weights = np.random.default_rng(seed).uniform(0.1, 3, rows) if weighted else np.ones(rows)
    tree = make("classifier", "cart").fit(replace(table, weights=weights)).model
    pending = [(0, np.arange(rows))]
    while pending:
        node, inside = pending.pop()
        x, y, w = table.x[inside], table.y[inside], weights[inside]
        if not tree.left[node]:
            assert (y == tree.value[node]).all()
            continue
        values = x[:, tree.column[node]]
        left = values <= tree.value[node]
        assert tree.value[node] == pytest.approx((values[left].max() + values[~left].min()) / 2)
        found = impurity(y[left], w[left]) + impurity(y[~left], w[~left])
        assert found == pytest.approx(least_impurity(x, y, w), abs=1e-5)
        pending += [(tree.left[node], inside[left]), (tree.left[node] + 1, inside[~left])]


@pytest.mark.parametrize(("rows", "depth"), [(800, 3), (9000, 5), (70_000, 5)])
def test_a_tree_without_tied_splits_is_scikit_learns(rows, depth):
    table, test = every_kind_of_column(rows, 0), every_kind_of_column(500, 1).x
    peer = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=40, random_state=0).fit(table.x, table.y)
    cart = make("classifier", "cart", depth=depth, min_leaf=40)
    np.testing.assert_allclose(cart.fit(table).score(test), peer.predict_proba(test)[:, 1], atol=1e-12)
    np.testing.assert_allclose(cart.importance(table), peer.feature_importances_, atol=1e-9)


def test_weights_act_as_in_scikit_learn():
    table = every_kind_of_column(2000, 0)
    weights = np.random.default_rng(0).uniform(0.01, 5, 2000)
    peer = DecisionTreeClassifier(max_depth=3, random_state=0).fit(table.x, table.y, weights)
    scores = make("classifier", "cart", depth=3).fit(replace(table, weights=weights)).score(table.x)
    np.testing.assert_allclose(scores, peer.predict_proba(table.x)[:, 1], atol=1e-5)


def test_a_nominal_column_gets_the_importance_of_all_its_indicators():
    table = mixed_table(1000)
    encoder, z = encode(table, "none")
    peer = DecisionTreeClassifier(max_depth=3, min_samples_leaf=30, random_state=0).fit(z, table.y)
    found = make("classifier", "cart", depth=3, min_leaf=30).importance(table)
    np.testing.assert_allclose(found, np.bincount(encoder.source, peer.feature_importances_), atol=1e-9)


def test_a_split_that_gains_nothing_is_still_made():
    table = numeric_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert make("classifier", "cart").fit(table).score(table.x).tolist() == [0, 1, 1, 0]


def test_neighbouring_floats_are_parted():
    low = np.nextafter(1.0, 2)
    table = numeric_table([[low], [np.nextafter(low, 2)]], [0, 1])
    assert make("classifier", "cart").fit(table).score(table.x).tolist() == [0, 1]

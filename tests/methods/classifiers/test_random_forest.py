from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from cohortbench.methods.classifiers.random_forest import _bags
from cohortbench.methods.encoding import encode
from cohortbench.metrics.ranking import auc
from tests.methods.classifiers.peers import numeric_table, weighted
from tests.support import make, mixed_table


def forest(**options):
    return make("classifier", "random_forest", **options)


def test_scores_and_tree_sizes_are_as_close_to_scikit_learns_as_to_those_of_another_seed():
    table, test = mixed_table(200), mixed_table(300, seed=1)
    # Constant columns use up tries, which changes how greedy the trees are.
    table, test = (replace(t, x=t.x * [1, 1, 1, 1, 1, 0]) for t in (table, test))
    peer = RandomForestClassifier(600, random_state=0).fit(encode(table, "none")[1], table.y)
    expected = peer.predict_proba(encode(test, "none")[1])[:, 1]
    first, second = (forest(trees=600).fit(replace(table, seed=seed)) for seed in (0, 1))
    chance = np.abs(first.score(test.x) - second.score(test.x)).mean()
    assert 0 < np.abs(first.score(test.x) - expected).mean() < 1.3 * chance
    sizes = [tree.tree_.node_count for tree in peer.estimators_]
    assert len(first.model.left) == pytest.approx(sum(sizes), rel=0.03)


def test_the_search_goes_on_past_constant_columns():
    x = np.zeros((40, 100))
    x[:, 57] = np.arange(40) >= 20
    table = numeric_table(x, x[:, 57])
    assert np.array_equal(forest(trees=20).fit(table).score(x), table.y)


def test_rows_are_drawn_in_proportion_to_their_weights():
    weights = np.array([0, 0.5, 4, 0, 1.5, 0])
    table = replace(mixed_table(6), weights=weights)
    bags = np.concatenate(list(_bags(table, 20_000, False, np.random.default_rng(0))))
    assert (bags.sum(axis=1) == 6).all() and not bags[:, weights == 0].any()
    np.testing.assert_allclose(bags.mean(axis=0), weights, atol=0.03)


def test_a_counted_bag_is_as_large_as_its_repeated_rows():
    table = replace(mixed_table(3), weights=np.array([1.0, 2, 7]), counted=True)
    bags = np.concatenate(list(_bags(table, 20_000, False, np.random.default_rng(0))))
    assert (bags.sum(axis=1) == 10).all()
    np.testing.assert_allclose(bags.var(axis=0), [0.9, 1.6, 2.1], rtol=0.05)


def test_options_limit_the_trees():
    table = mixed_table(200)
    assert len(forest(trees=7, depth=1).fit(table).model.left) == 7 * 3
    assert len(forest(trees=7, min_leaf=101).fit(table).model.left) == 7
    greedy = forest(trees=30, depth=1, features="all").fit(numeric_table(table.x, table.x[:, 4] > 0)).model
    assert (greedy.column[greedy.roots] == 4).all()


def test_out_of_bag_scores_are_about_as_good_as_scores_of_new_rows():
    table, test = mixed_table(600), mixed_table(2000, seed=1)
    on_new_rows = auc(test.y, forest(trees=200).fit(table).score(test.x))
    assert auc(table.y, forest(trees=200).out_of_bag(table)) == pytest.approx(on_new_rows, abs=0.04)


def test_copies_of_a_patient_are_out_of_bag_together():
    noise = numeric_table(np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 2)
    table = noise.copies(np.repeat(np.arange(300), 4))
    assert auc(table.y, forest(trees=100).out_of_bag(table)) == pytest.approx(0.5, abs=0.1)
    assert auc(table.y, forest(trees=100).out_of_bag(replace(table, groups=None))) > 0.99


def test_there_are_no_out_of_bag_scores_if_a_row_is_in_every_bag():
    assert forest(trees=2).out_of_bag(mixed_table()) is None


def test_permutation_losses_equal_those_of_scoring_the_shuffled_rows():
    table = weighted(mixed_table(80), 3)
    encoder, z = encode(table, "none")
    tree = forest(trees=1).fit(table).model
    asked = (np.arange(80) % 3 > 0)[None]
    losses = tree.permutation_losses(
        z, table.y, table.weights, asked, encoder.source, np.random.default_rng(0)
    )
    rows, donors = np.flatnonzero(asked), []
    for row, uniform in zip(rows, np.random.default_rng(0).random(80), strict=False):
        donors.append(row)
        other = int(uniform * len(donors))
        donors[other], donors[-1] = row, donors[other]

    def accuracy(x):
        return np.average((tree.score(x) > 0.5) == table.y[rows], weights=table.weights[rows])

    shuffled = [np.where(encoder.source == column, z[donors], z[rows]) for column in range(table.width)]
    np.testing.assert_allclose(losses[0], [accuracy(z[rows]) - accuracy(x) for x in shuffled], atol=1e-12)
    assert losses.any()


def test_importance_is_a_z_score_per_original_column():
    table = mixed_table(400, noise=4)
    table = replace(table, x=table.x * (np.arange(8) < 7))
    few, many = (forest(trees=trees).importance(table) for trees in (200, 800))
    assert many[:3].min() > 10 > np.abs(many[3:]).max() and many[7] == 0
    assert many[:3] / few[:3] == pytest.approx(2, rel=0.25)

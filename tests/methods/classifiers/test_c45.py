from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table
from tests.support import make, mixed_table, reference_json, reference_schema, reference_table

C45, UNPRUNED = make("classifier", "c45"), make("classifier", "c45", pruned=False)
# Quinlan's days: outlook (sunny, overcast, rainy), temperature, humidity, wind, and whether to play.
DAYS = np.array(
    [
        [0, 0, 1, 2, 2, 2, 1, 0, 0, 2, 0, 1, 1, 2],
        [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
        [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91],
        [0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1],
        [0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0],
    ]
).T
WEATHER = Table(DAYS[:, :4], Outcome(DAYS[:, 4]), np.array([3, 0, 0, 2]), np.zeros(4, dtype=bool))


def printed(tree, names, levels, node=0, depth=0):
    """The lines that J48 prints, without the label of an empty leaf."""
    name = names[tree.column[node]]
    numeric = levels[name] == "numeric"
    tests = (
        [f"{sign} {tree.cut[node]:g}" for sign in ("<=", ">")]
        if numeric
        else [f"= {v}" for v in levels[name]]
    )
    for child, test in enumerate(tests, tree.first[node]):
        line = f"{'|   ' * depth}{name} {test}"
        yield line, None if tree.first[child] else tree.counts[child]
        if tree.first[child]:
            yield from printed(tree, names, levels, child, depth + 1)


@pytest.mark.parametrize("cohort", COHORTS)
@pytest.mark.parametrize("kind", ["pruned", "unpruned"])
def test_trees_are_j48s(cohort, kind):
    names, table = reference_table(cohort)
    weka = reference_json("weka/j48_trees.json", cohort)[cohort][kind]
    levels = reference_schema(cohort)
    tree = (C45 if kind == "pruned" else UNPRUNED).fit(table)
    assert (len(tree.first), (tree.first == 0).sum()) == (weka["size"], weka["leaves"])
    assert ((tree.score(table.x) > 0.5) == table.y).sum() == weka["training_correct"]
    lines = printed(tree, names, levels) if tree.first[0] else [("", tree.counts[0])]
    for (test, counts), line in zip(lines, weka["text"], strict=True):
        expected, _, leaf = line.partition(":")
        assert test == expected
        if leaf:
            weight, _, errors = leaf.split("(")[1].rstrip(")").partition("/")
            assert (counts.sum(), counts.min()) == pytest.approx(
                (float(weight), float(errors or 0)), abs=0.0051
            )


@pytest.mark.parametrize("cohort", COHORTS)
@pytest.mark.parametrize(("classifier", "column"), [(C45, "J48"), (UNPRUNED, "J48_unpruned")])
def test_out_of_fold_risks_are_j48s(cohort, classifier, column):
    _, ours, weka = beside_weka(classifier, cohort, column)
    np.testing.assert_allclose(ours, weka, atol=1e-9, rtol=0)


def test_the_weather_tree_is_the_textbooks():
    tree = C45.fit(WEATHER)
    assert tree.first.tolist() == [1, 4, 0, 6, 0, 0, 0, 0]
    # 75 was seen on an overcast day: the cut moves down from the midpoint 77.5 to it.
    assert (tree.column[[0, 1, 3]].tolist(), tree.cut[1]) == ([0, 2, 3], 75)
    assert tree.counts[[2, 4, 5, 6, 7]].tolist() == [[0, 4], [0, 2], [3, 0], [0, 3], [2, 0]]


def test_a_blank_follows_every_branch_by_its_share():
    days = np.array([[np.nan, 70, 90, 0], [0, 70, np.nan, 0], [np.nan] * 4])
    np.testing.assert_allclose(C45.fit(WEATHER).score(days), [9 / 14, 2 / 5, 9 / 14])


def test_a_level_without_training_rows_gets_its_parents_risk():
    tree = C45.fit(replace(WEATHER, levels=np.array([4, 0, 0, 2])))
    assert tree.score(np.array([[3.0, 70, 90, 0]])) == pytest.approx(9 / 14)


def test_a_column_with_nearly_a_level_per_row_does_not_raise_the_gain_that_others_need():
    y = np.arange(40) >= 20
    x = np.column_stack([np.arange(40) // 2, y ^ (np.arange(40) % 20 < 2)])
    assert UNPRUNED.fit(Table(x, Outcome(y), np.array([20, 2]), np.zeros(2, dtype=bool))).column[0] == 1


def test_two_branches_must_reach_min_leaf_by_weight():
    table = numeric_table(np.arange(8)[:, None], np.arange(8) >= 4)
    assert len(make("classifier", "c45", min_leaf=4).fit(table).first) == 3
    assert len(make("classifier", "c45", min_leaf=5).fit(table).first) == 1
    assert len(C45.fit(replace(table, weights=np.full(8, 0.4))).first) == 1


def test_less_confidence_prunes_more():
    table = mixed_table(1000)
    sizes = [len(make("classifier", "c45", confidence=c).fit(table).first) for c in (0.001, 0.25, 0.5)]
    assert sizes[0] < sizes[1] < sizes[2] <= len(UNPRUNED.fit(table).first)


@given(st.integers(0, 1000), st.sampled_from([0, 0.3]), st.booleans())
def test_leaves_hold_all_the_weight_whatever_the_order_of_rows(seed, blanks, raising):
    random, c45 = np.random.default_rng(seed), make("classifier", "c45", raising=raising)
    table = replace(mixed_table(150, blanks=blanks, seed=seed), weights=random.uniform(0.2, 3, 150))
    tree = c45.fit(table)
    expected = [table.weights @ (1 - table.y), table.weights @ table.y]
    np.testing.assert_allclose(tree.counts[tree.first == 0].sum(axis=0), expected)
    np.testing.assert_allclose(
        c45.fit(table.rows(random.permutation(150))).score(table.x), tree.score(table.x)
    )


def test_a_tree_may_have_more_nodes_than_rows():
    x = np.arange(12)[:, None] // 4
    table = Table(x, Outcome(x[:, 0] == 1), np.array([200]), np.array([False]))
    tree = C45.fit(table)
    assert len(tree.first) == 201 and np.array_equal(tree.score(table.x), table.y)

from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from cohortbench.methods import stages
from tests.support import make, mixed_table


def select(train, name, **options):
    return stages.select(train, make("selector", name, **options))


def test_the_dendrogram_of_numbers_is_scipys_on_one_minus_the_correlation():
    train = mixed_table(noise=8).columns(np.arange(4, 12))
    distances = 1 - np.abs(np.corrcoef(train.x.T))[np.triu_indices(8, 1)]
    assert np.array(select(train, "cluster").details["linkage"]) == pytest.approx(
        linkage(distances, "average")
    )


def test_nominal_columns_are_as_near_as_cramers_v_says():
    from scipy.stats.contingency import association, crosstab

    train = replace(mixed_table(), levels=np.array([0, 3, 2, 4, 0, 0])).columns(np.array([1, 3]))
    expected = association(crosstab(*train.x.T).count)
    assert select(train, "cluster").details["linkage"][0][2] == pytest.approx(1 - expected)


@pytest.mark.parametrize("options", [{"k": 3}, {"correlation": 0.6}])
def test_each_cluster_keeps_its_best_column_and_constants_take_no_place(options):
    train = mixed_table(rows=400).columns(np.array([0, 0, 1, 1, 4, 5, 5]))
    x = train.x.copy()
    x[:, 0] += np.random.default_rng(1).normal(size=400)
    x[:, 5:] = 0.1
    selection = select(replace(train, x=x), "cluster", **options)
    assert selection.columns.tolist() == [1, 2, 4]
    assert len(set(selection.details["clusters"])) == 4


def test_a_chain_reports_in_the_positions_of_its_own_input():
    train = mixed_table(rows=300, noise=6).columns(np.arange(10)[::-1])
    first = select(train, "relieff", k=6)
    second = select(train.columns(first.columns), "backward_p")
    chain = select(train, "chain", steps=[{"relieff": {"k": 6}}, "backward_p"])
    assert chain.columns.tolist() == first.columns[second.columns].tolist()
    assert chain.scores.tolist() == first.scores.tolist()
    assert chain.details["removed"] == first.columns[second.details["removed"]].tolist() != []
    assert [at for at, p in enumerate(chain.details["p_values"]) if p is not None] == first.columns.tolist()


def test_a_chain_passes_through_components():
    train, test = mixed_table(noise=6), mixed_table(noise=6, seed=1)
    steps = [{"info_gain": {"k": 6}}, {"pca": {"k": 4}}, {"relieff": {"k": 2}}]
    table, expected = train, test.x
    for step in steps:
        [(name, options)] = step.items()
        selection = select(table, name, **options)
        table, expected = stages.selected(table, selection), selection.apply(expected)
    chain = select(train, "chain", steps=steps)
    assert chain.apply(test.x) == pytest.approx(expected)
    assert (len(chain.columns), len(chain.details["variance"])) == (0, 4)


def test_a_chain_ends_where_a_step_keeps_nothing():
    chain = select(mixed_table(), "chain", steps=[{"backward_p": {"alpha": 1e-200}}, "genetic"])
    assert chain.columns.tolist() == []

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortbench.methods.base import mean_by_row
from cohortbench.methods.table import Table
from cohortbench.metrics.ranking import auc
from cohortbench.outcomes import Outcome
from tests.support import make, mixed_table


def drawn(table):
    return make("imputation", "draw").impute(table)


def correlated(rows=4000):
    x = np.random.default_rng(0).multivariate_normal([0, 0, 0], [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], rows)
    x[: rows // 4, 1] = np.nan
    return Table(x, Outcome(np.arange(rows) % 2), np.zeros(3, dtype=np.int64), np.zeros(3, dtype=bool))


def test_draws_have_the_mean_and_spread_of_the_conditional_normal():
    imputer, filled = drawn(correlated())
    slope, _ = np.polyfit(filled.x[:1000, 0], filled.x[:1000, 1], 1)
    assert (slope, (filled.x[:1000, 1] - 0.8 * filled.x[:1000, 0]).std()) == pytest.approx(
        (0.8, 0.6), abs=0.06
    )
    versions, owners = imputer.versions(np.array([[1.0, np.nan, 0.0], [0.0, 2.0, 0.0]]))
    assert mean_by_row(versions[:, 1], owners) == pytest.approx([0.8, 2.0], abs=0.08)


@given(st.integers(0, 1000), st.sampled_from([0.02, 0.3, 0.9]))
def test_only_blanks_change_they_get_values_that_occur_and_the_outcome_has_no_say(seed, share):
    table = mixed_table(80, blanks=share, seed=seed)
    filled, known = drawn(table)[1].x, ~np.isnan(table.x)
    assert np.array_equal(filled[known], table.x[known])
    assert all(np.isin(new, [0, *old]).all() for new, old in zip(filled.T, table.x.T, strict=True))
    assert np.array_equal(drawn(table.relabelled(1 - table.y))[1].x, filled)


def test_a_patient_is_filled_alike_whatever_else_is_in_the_file():
    imputer, new = drawn(mixed_table(200, blanks=0.1))[0], mixed_table(30, blanks=0.3, seed=1).x
    together, owners = imputer.versions(new)
    assert all(np.array_equal(imputer.versions(new[[row]])[0], together[owners == row]) for row in range(30))


def test_it_keeps_no_patients_value():
    table = correlated(300)
    arrays = drawn(table)[0].state().values()
    assert not any(np.isin(each, table.x).any() or 300 in each.shape for each in arrays)


def test_trees_cannot_tell_which_cells_were_blank():
    table = mixed_table(2000).columns(np.array([3, 4, 5]))
    table = replace(table, x=table.x.round(1)).relabelled(np.arange(2000) % 2)
    table.x[table.y == 1] = np.nan
    found = {}
    for name in ("median", "draw"):
        filled = make("imputation", name).impute(table)[1]
        model = make("classifier", "xgboost").fit(filled.rows(np.arange(1000)))
        found[name] = auc(table.y[1000:], model.score(filled.x[1000:]))
    assert found["median"] > 0.99 and found["draw"] < 0.55

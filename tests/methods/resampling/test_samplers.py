import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortbench.methods import stages
from cohortbench.methods.resampling.rose import bandwidths
from cohortbench.methods.resampling.smote import commonest, nearest, positions
from cohortbench.methods.sharing import logging_fits
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from tests.support import make, mixed_table, reference_json, reference_schema, reference_table

SAMPLERS = ["rose", "smote", "oversample", "undersample"]


def resampled(table, name, **options):
    return stages.resample(table, make("resampling", name, **options), make("classifier", "logistic"))


def table_of(levels, rows=150, events=30, seed=0):
    random = np.random.default_rng(seed)
    columns = [random.integers(0, each, rows) if each else random.normal(size=rows) for each in levels]
    x = np.column_stack(columns).astype(float)
    numeric = np.array(levels) == 0
    x[:, numeric] = (x[:, numeric] - x[:, numeric].mean(axis=0)) / x[:, numeric].std(axis=0)
    y = random.permutation(rows) < events
    return Table(x, Outcome(y), np.array(levels), np.zeros(len(levels), dtype=bool), seed)


def test_rose_matches_r():
    expected = reference_json("r/rose.json")
    schema = reference_schema("cleveland")
    names, table = reference_table("cleveland")
    table = table.rows(np.flatnonzero(~np.isnan(table.x).any(axis=1)))
    sample = resampled(table, "rose", rows=100_000)
    assert len(sample) == 100_000 and sample.prevalence == pytest.approx(0.5, abs=0.01)
    for outcome in (0, 1):
        r, made = expected["classes"][str(outcome)], sample.x[sample.y == outcome]
        widths = bandwidths(table.x[table.y == outcome], ~table.nominal)
        assert widths == pytest.approx([r["bandwidth"][name] for name in expected["numeric"]], abs=1e-9)
        for name in expected["numeric"]:
            column = made[:, names.index(name)]
            assert column.mean() == pytest.approx(r["sample_mean"][name], abs=0.03 * r["data_sd"][name])
            assert column.std() == pytest.approx(r["sample_sd"][name], rel=0.02)
        for name in expected["factors"]:
            for level, share in r["sample_level_share"][name].items():
                found = np.mean(made[:, names.index(name)] == schema[name].index(level))
                assert found == pytest.approx(share, abs=0.015)


def test_rose_spreads_like_the_smoothed_bootstrap_of_imbalanced_learn():
    from imblearn.over_sampling import RandomOverSampler

    table = table_of([0, 0, 0])
    # Its bandwidth counts all 150 rows, where ROSE counts the 30 of the class.
    peer = RandomOverSampler(sampling_strategy={1: 20_000}, shrinkage=(150 / 30) ** (1 / 7), random_state=0)
    theirs, _ = peer.fit_resample(table.x, table.y)
    ours = resampled(table, "rose", rows=40_000)
    assert ours.x[ours.y == 1].std(axis=0) == pytest.approx(theirs[len(table) :].std(axis=0), rel=0.03)


@pytest.mark.parametrize("levels", [[0, 0, 0, 0], [0, 3, 0, 2, 0, 5]])
def test_smote_has_the_neighbours_of_imbalanced_learn_on_standardised_columns(levels):
    from imblearn.over_sampling import SMOTE, SMOTENC

    table = table_of(levels)
    peer = SMOTENC(np.flatnonzero(levels).tolist()) if any(levels) else SMOTE()
    theirs, their_y = peer.fit_resample(table.x, table.y)
    near = nearest(positions(table, np.flatnonzero(table.y)), 5)
    assert np.array_equal(near, peer.nn_k_.kneighbors(n_neighbors=5, return_distance=False))
    ours = resampled(table, "smote")
    assert np.array_equal(ours.y, their_y) and np.array_equal(ours.x[: len(table)], theirs[: len(table)])


def test_smote_on_nominal_columns_uses_the_value_difference_metric():
    from imblearn.metrics.pairwise import ValueDifferenceMetric

    table = table_of([3, 2, 4, 5])
    rare, codes = np.flatnonzero(table.y), table.x.astype(int)
    points = positions(table, rare)
    ours = ((points[:, None] - points) ** 2).sum(axis=2)
    assert 4 * ours == pytest.approx(ValueDifferenceMetric().fit(codes, table.y).pairwise(codes[rare]))


def test_a_synthetic_row_lies_between_its_source_and_a_neighbour_and_takes_their_commonest_level():
    table = table_of([0, 0, 0, 2])
    rare, sample = np.flatnonzero(table.y), resampled(table, "smote")
    near = dict(zip(rare, rare[nearest(positions(table, rare), 5)], strict=True))
    for row, source in zip(sample.x[len(table) :], sample.groups[len(table) :], strict=True):
        gaps = (row - table.x[source])[:3] / (table.x[near[source]] - table.x[source])[:, :3]
        assert any(np.ptp(gap) < 1e-9 and 0 <= gap[0] <= 1 for gap in gaps)
        assert row[3] == (table.x[near[source], 3].sum() >= 3)


def test_the_nearest_neighbour_settles_a_tie_between_levels():
    codes = np.array([[0.0], [2], [1], [1], [2]])
    assert commonest(codes, np.array([[1, 2, 3, 4]] * 4 + [[0, 2, 3, 1]])).ravel().tolist() == [2, 2, 2, 2, 1]


def test_smote_does_not_depend_on_units():
    table, units = table_of([0, 0, 3]), np.array([1000.0, 0.01, 1])
    assert resampled(replace(table, x=table.x * units), "smote").x == pytest.approx(
        resampled(table, "smote").x * units
    )


def test_smote_never_holds_all_distances_at_once():
    points = np.random.default_rng(0).normal(size=(4000, 3))
    tracemalloc.start()
    near = nearest(points, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 8 / 20
    assert near[-1].tolist() == np.argsort(((points - points[-1]) ** 2).sum(axis=1))[1:3].tolist()


@pytest.mark.parametrize("events", [1, 2, 5])
def test_smote_says_when_events_are_too_few_for_its_neighbours(events):
    with logging_fits() as fit_log:
        sample = resampled(table_of([0, 2], events=events), "smote")
    assert sample.prevalence == 0.5 and [note[:5] for note in fit_log.notes] == ["SMOTE"]


@pytest.mark.parametrize("name", SAMPLERS)
@given(seed=st.integers(0, 1000), events=st.integers(1, 39))
def test_only_real_levels_come_out_and_constant_columns_stay_constant(name, seed, events):
    table = mixed_table(40, seed=seed)
    x = table.x * [1, 1, 1, 2.5, 1, 0] + [0, 0, 0, 0.1, 0, 0.1]
    table = replace(table, x=x).relabelled(np.arange(40) < events)
    sample = resampled(table, name)
    assert set(sample.y) == {0, 1} and np.isfinite(sample.x).all()
    for column in (1, 2, 3, 5):
        for outcome in (0, 1):
            assert set(sample.x[sample.y == outcome, column]) <= set(x[table.y == outcome, column])


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_new_row_keeps_the_group_and_weight_of_its_source(name):
    table = table_of([0, 0])
    groups = 2 * (np.arange(len(table)) // 3) + table.y
    sample = resampled(replace(table, groups=groups, weights=groups + 1.0), name)
    assert np.array_equal(sample.groups % 2, sample.y) and np.array_equal(sample.weights, sample.groups + 1)


@pytest.mark.parametrize("balance", [1.0, 0.5])
def test_random_samplers_draw_as_many_real_rows_as_imbalanced_learn(balance):
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    table = table_of([0, 0])
    for name, peer in (("oversample", RandomOverSampler), ("undersample", RandomUnderSampler)):
        sample = resampled(table, name, balance=balance)
        theirs, their_y = peer(sampling_strategy=balance).fit_resample(table.x, table.y)
        assert np.array_equal(np.bincount(sample.y), np.bincount(their_y))
        assert len(set(sample.x[:, 0])) == len(set(theirs[:, 0]))
        assert set(zip(sample.x[:, 0], sample.y, strict=True)) <= set(
            zip(table.x[:, 0], table.y, strict=True)
        )


@pytest.mark.parametrize("name", ["smote", "oversample", "undersample"])
def test_a_table_that_is_balanced_enough_is_left_alone(name):
    table = table_of([0, 0])
    assert resampled(table, name, balance=0.1) is table


def test_class_weights_are_those_of_scikit_learn():
    from sklearn.utils.class_weight import compute_sample_weight

    table = table_of([0])
    assert resampled(table, "class_weight").weights == pytest.approx(
        compute_sample_weight("balanced", table.y)
    )
    assert np.array_equal(resampled(table, "class_weight", ratio=7).weights, np.where(table.y, 7, 1))

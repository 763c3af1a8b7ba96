from dataclasses import replace

import numpy as np
import pytest
from xgboost import XGBClassifier

from cohortbench.methods.classifiers.xgboost import Boosted, Thinned
from cohortbench.methods.encoding import encode
from tests.methods.classifiers.peers import numeric_table, weighted
from tests.support import make, mixed_table


def beside_the_library(table, x, options, peer_options):
    encoder, z = encode(table, "none")
    peer = XGBClassifier(n_jobs=1, random_state=table.seed_for("xgboost"), **peer_options)
    expected = peer.fit(z, table.y, sample_weight=table.weights).predict_proba(encoder.apply(x))[:, 1]
    model = make("classifier", "xgboost", **options).fit(table)
    np.testing.assert_allclose(model.score(x), expected, atol=1e-6)
    return model


@pytest.mark.parametrize("table", [mixed_table(400), mixed_table(blanks=0.1), weighted(mixed_table(400), 7)])
def test_defaults_give_the_scores_of_xgbclassifier(table):
    beside_the_library(table, mixed_table(blanks=0.1, seed=1).x, {}, {})


def test_options_reach_the_library():
    same = {"min_child_weight": 2, "subsample": 0.8}
    ours = {"rounds": 20, "depth": 3, "rate": 0.1, "column_share": 0.5, "l2": 4}
    theirs = {
        "n_estimators": 20,
        "max_depth": 3,
        "learning_rate": 0.1,
        "colsample_bytree": 0.5,
        "reg_lambda": 4,
    }
    beside_the_library(mixed_table(300), mixed_table(seed=1).x, same | ours, same | theirs)


@pytest.mark.parametrize("seed", range(3))
def test_leaving_out_the_common_value_of_binary_columns_changes_no_score(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack(
        [0.1 + 2 * (random.random((600, 60)) < random.random(60)), random.normal(size=(600, 3))]
    )
    table = numeric_table(x, x[:, ::6].sum(axis=1) + random.normal(size=600) > x[:, ::6].sum() / 600)
    unseen = np.where(random.random(x.shape) < 0.1, random.choice([np.nan, -1, 1, 5], x.shape), x)
    model = beside_the_library(table.rows(np.arange(400)), unseen, {}, {})
    assert isinstance(model.model.transform, Thinned)


def test_counts_stand_for_repeated_rows_only_without_subsampling():
    table, counts = mixed_table(700), np.random.default_rng(0).integers(1, 4, 700)
    xgboost = make("classifier", "xgboost", rounds=30)
    counted = xgboost.fit(replace(table, weights=counts * 1.0, counted=True))
    repeated = xgboost.fit(table.rows(np.repeat(np.arange(700), counts)))
    np.testing.assert_allclose(counted.score(table.x), repeated.score(table.x), atol=1e-6)
    assert xgboost.can("counts") and not make("classifier", "xgboost", subsample=0.5).can("counts")


def test_the_booster_is_restored_from_its_own_bytes():
    table = mixed_table()
    model, z = make("classifier", "xgboost").fit(table).model, encode(table, "none")[1]
    assert isinstance(model.state()["booster"], bytes)
    assert np.array_equal(Boosted.restore(model.state()).score(z), model.score(z))

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from cohortbench.methods import stages
from cohortbench.methods.base import Skip
from cohortbench.methods.encoding import encode
from cohortbench.methods.folds import grouped_folds, inner_folds, stratified_folds
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.sharing import logging_fits
from tests.support import make, mixed_table


@pytest.mark.parametrize(
    ("how", "strategy"), [("median", "median"), ("mean", "mean"), ("mode", "most_frequent")]
)
def test_imputation_equals_scikit_learn_and_gives_real_levels(how, strategy):
    table = mixed_table(blanks=0.2)
    imputer, filled = impute(table, how)
    assert imputer.fill[[0, 4, 5]] == pytest.approx(
        SimpleImputer(strategy=strategy).fit(table.x).statistics_[[0, 4, 5]]
    )
    assert np.array_equal(
        imputer.fill[1:3], SimpleImputer(strategy="most_frequent").fit(table.x).statistics_[1:3]
    )
    assert imputer.fill[3] in table.x[:, 3] and not filled.has_blanks


@pytest.mark.parametrize("how", ["median", "mean", "mode"])
def test_an_empty_column_is_filled_with_zero(how):
    table = mixed_table()
    assert not impute(replace(table, x=np.full_like(table.x, np.nan)), how)[1].x.any()


@pytest.mark.parametrize("how", ["median", "mean", "mode"])
def test_counts_impute_and_encode_as_repeated_rows(how):
    table, counts = mixed_table(blanks=0.2), np.arange(120) % 4 + 1
    imputer, counted = impute(replace(table, weights=counts.astype(float), counted=True), how)
    expected, repeated = impute(table.rows(np.repeat(np.arange(120), counts)), how)
    assert imputer.fill == pytest.approx(expected.fill)
    assert np.repeat(encode(counted)[1], counts, axis=0) == pytest.approx(encode(repeated)[1])


@pytest.mark.parametrize(("scale", "scaler"), [("standard", StandardScaler), ("range", MinMaxScaler)])
def test_encoding_equals_one_hot_coding_and_scaling(scale, scaler):
    table = mixed_table()
    table.x[:, 5] = 0.1
    indicators = OneHotEncoder(drop="if_binary", sparse_output=False).fit_transform(table.x[:, 1:3])
    expected = scaler().fit_transform(np.column_stack([table.x[:, 0], indicators, table.x[:, 3:]]))
    encoder, z = encode(table, scale)
    assert z == pytest.approx(expected, abs=1e-12) and np.array_equal(encoder.apply(table.x), z)


@given(seed=st.integers(0, 1000), folds=st.integers(2, 7))
def test_folds_are_those_of_scikit_learn(seed, folds):
    y = mixed_table(61, seed=seed).y
    ours = stratified_folds(y, folds, np.random.RandomState(seed))
    for fold, (_, test) in enumerate(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y)):
        assert np.array_equal(np.flatnonzero(ours == fold), test)


@given(seed=st.integers(0, 1000))
def test_grouped_folds_keep_groups_whole_and_spread_the_events(seed):
    random = np.random.RandomState(seed)
    y, groups = mixed_table(seed=seed).y, random.randint(0, 50, 120) * 7
    fold = grouped_folds(y, groups, 5, random)
    assert len(set(zip(groups, fold, strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(fold, y)) <= np.bincount(groups, y).max()


def test_no_inner_fold_parts_the_copies_of_a_row():
    table = stages.resample(mixed_table(), make("resampling", "oversample"), make("classifier", "logistic"))
    for inside, outside in inner_folds(table, 5):
        assert set(table.x[inside, 0]).isdisjoint(table.x[outside, 0])


def test_one_label_or_no_column_gives_a_constant_model_and_a_note():
    table = mixed_table()
    for train, risk in (
        (table.relabelled(np.zeros(120)), 0),
        (table.columns(np.arange(0)), table.prevalence),
    ):
        with logging_fits() as fit_log:
            assert stages.fit(train, make("classifier", "logistic")).score(train.x) == pytest.approx(risk)
        assert len(fit_log.notes) == 1


def test_a_table_past_the_size_limit_is_skipped_with_the_limit():
    svm = make("classifier", "svm_rbf")
    with pytest.raises(Skip, match=f"{svm.spec.max_rows:,}"):
        stages.fit(mixed_table(svm.spec.max_rows + 1), svm)

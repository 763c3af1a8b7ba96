import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.config.protocol import Protocol, Validation
from cohortbench.engine.splits import make_splits
from cohortbench.errors import UserError
from cohortbench.outcomes import Outcome

SCHEMES = [
    {"folds": 2},
    {"folds": 4},
    {"holdout": 0.25},
    {"site": "hospital"},
    {"external": ["a", "b"]},
]


def cohort(y, groups=None, partition=None):
    y = np.asarray(y, dtype=np.int64)
    labels = None if partition is None else Categories(tuple(map(str, np.unique(partition))), partition)
    columns = (Column("x", "numeric"),)
    return Cohort(
        "c",
        np.zeros((len(y), 1)),
        Outcome(y),
        columns,
        "y",
        Categories(("0", "1"), y),
        groups=groups,
        partition=labels,
    )


def split(of, **validation):
    return make_splits(of, Protocol(Validation(**validation)))


@given(st.integers(0, 10**6), st.integers(2, 7), st.floats(0.2, 0.8))
def test_plain_folds_are_scikit_learns(seed, folds, prevalence):
    y = np.random.default_rng(seed).random(93) < prevalence
    splits = split(cohort(y), folds=folds, repeats=3, seed=seed)
    expected = RepeatedStratifiedKFold(n_splits=folds, n_repeats=3, random_state=seed).split(y, y)
    for ours, (train, test) in zip(splits.outer, expected, strict=True):
        assert ours.test.tolist() == test.tolist()
        assert splits.trainings[ours.training].rows.tolist() == train.tolist()


def test_unstratified_holdouts_are_train_test_splits():
    splits = split(
        cohort(np.arange(155) % 5 == 0), holdout=0.2, stratify=False, repeats=4, seed=7, nested=False
    )
    for repeat, ours in enumerate(splits.outer):
        assert ours.test.tolist() == sorted(
            train_test_split(range(155), test_size=0.2, random_state=7 + repeat)[1]
        )


def test_a_stratified_holdout_keeps_the_prevalence():
    y = np.arange(200) < 40
    assert {(len(s.test), y[s.test].sum()) for s in split(cohort(y), holdout=0.25, repeats=9).outer} == {
        (50, 10)
    }


@given(st.integers(0, 10**6), st.sampled_from(SCHEMES))
def test_no_patient_is_on_both_sides_of_any_split_and_inner_splits_never_see_outer_test_rows(seed, scheme):
    random = np.random.default_rng(seed)
    groups = random.integers(0, 60, 200)
    partition = groups % 3 if {"site", "external"} & set(scheme) else None
    splits = split(cohort(random.random(200) < 0.4, groups, partition), seed=seed, **scheme)

    def patients(each):
        return set(groups[splits.trainings[each.training].rows]), set(groups[each.test])

    assert len(splits.inner) == len(splits.outer)
    for outer, inner in zip(splits.outer, splits.inner, strict=True):
        development, tested = patients(outer)
        assert tested and not development & tested
        for each in inner:
            fitted, scored = patients(each)
            assert not fitted & scored
            assert fitted | scored == development


def test_five_nested_folds_cost_ten_more_fits_and_leave_the_outer_ones_alone():
    patients = cohort(np.arange(100) % 4 == 0)
    nested, plain = (split(patients, repeats=1, nested=nested) for nested in (True, False))
    assert (len(nested.trainings), len(plain.trainings)) == (15, 5)
    assert nested.checksum == plain.checksum
    assert [nested.trainings[s.training].seed for s in nested.outer] == [
        each.seed for each in plain.trainings
    ]


@pytest.mark.parametrize(
    ("y", "groups", "unit"),
    [(np.arange(50) < 3, None, "3 rows"), (np.arange(50) < 12, np.arange(50) // 4, "3 groups")],
)
def test_too_few_events_name_the_largest_number_of_folds(y, groups, unit):
    with pytest.raises(UserError, match=f"only {unit}.*folds: 3"):
        split(cohort(y, groups))
    assert all(y[each.test].any() for each in split(cohort(y, groups), folds=3).outer)

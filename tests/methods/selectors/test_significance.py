from dataclasses import replace

import numpy as np
import pytest

from cohortbench.methods import stages
from cohortbench.methods.selectors import backward_p
from cohortbench.methods.sharing import logging_fits
from tests.support import make, mixed_table, reference_json, reference_schema, reference_table


def select(train, name, **options):
    return stages.select(train, make("selector", name, **options))


def without_ceilings(monkeypatch):
    monkeypatch.setattr(backward_p._Regression, "_ceilings", lambda _, columns: np.ones(len(columns)))
    monkeypatch.setattr(backward_p._Regression, "_closer_ceiling", lambda *_: 1.0)


def complete_cleveland():
    names, train = reference_table("cleveland")
    return names, train.rows(np.flatnonzero(~np.isnan(train.x).any(axis=1)))


def test_boruta_decides_as_r_does_wherever_rs_seeds_agree():
    seeds = reference_json("r/boruta.json")["seeds"].values()
    names, train = complete_cleveland()
    selection = select(train, "boruta")
    decisions = dict(zip(names, selection.details["decisions"], strict=True))
    for name in set(names) - {"trestbps"}:
        assert {decisions[name]} == {seed["decision"][name].lower() for seed in seeds}, name
    medians = [np.mean([seed["median_importance"][name] for seed in seeds]) for name in names]
    assert np.corrcoef(selection.scores, medians)[0, 1] > 0.98
    assert [names[at] for at in selection.columns] == [n for n in names if decisions[n] == "confirmed"]


def test_boruta_keeps_nothing_of_pure_noise():
    train = mixed_table(noise=8).columns(np.arange(3, 12))
    assert select(train, "boruta", trees=60).columns.tolist() == []


@pytest.mark.parametrize("tentative", ["drop", "keep"])
def test_boruta_keeps_undecided_columns_only_when_asked(tentative):
    with logging_fits() as fit_log:
        selection = select(mixed_table(), "boruta", trees=30, runs=11, p=1e-6, tentative=tentative)
    assert any("Raise `runs`" in each for each in fit_log.notes)
    assert set(selection.details["decisions"]) == {"tentative"}
    assert len(selection.columns) == (6 if tentative == "keep" else 0)


def test_boruta_can_settle_undecided_columns_by_their_medians():
    selection = select(mixed_table(rows=300), "boruta", trees=60, runs=11, p=1e-6, tentative="median")
    assert selection.columns.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("variant", "test"), [("codes_as_numbers_wald", "wald"), ("factors_likelihood_ratio", "likelihood_ratio")]
)
def test_elimination_by_p_value_equals_rs(variant, test):
    expected = reference_json("r/backward.json")[variant]
    names, train = complete_cleveland()
    if test == "wald":
        schema = reference_schema("cleveland")
        x = train.x.copy()
        for at in np.flatnonzero(train.nominal):
            x[:, at] = np.array(schema[names[at]], dtype=float)[x[:, at].astype(int)]
        train = replace(train, x=x, levels=0 * train.levels)
    selection = select(train, "backward_p", test=test)
    p_values = expected["p"] | {step["removed"]: step["p"] for step in expected["steps"]}
    assert [names[at] for at in selection.details["removed"]] == [s["removed"] for s in expected["steps"]]
    assert [names[at] for at in selection.columns] == expected["kept"]
    assert selection.details["p_values"] == pytest.approx([p_values[name] for name in names], abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_ruling_columns_out_by_a_ceiling_changes_nothing(seed, monkeypatch):
    train = mixed_table(rows=60 + 20 * seed, noise=8, seed=seed)
    quick = select(train, "backward_p")
    without_ceilings(monkeypatch)
    assert quick.details == select(train, "backward_p").details


@pytest.mark.parametrize("test", ["wald", "likelihood_ratio"])
@pytest.mark.parametrize("seed", range(3))
def test_shortcuts_change_nothing_where_rare_columns_have_no_event(test, seed, monkeypatch):
    train = mixed_table(rows=200, noise=8, seed=seed)
    x = train.x.copy()
    x[:, -4:] = (np.random.default_rng(seed).random((200, 4)) < 0.04) * (1 - train.y)[:, None]
    quick = select(replace(train, x=x), "backward_p", test=test).details
    without_ceilings(monkeypatch)
    monkeypatch.setattr(backward_p._Regression, "start_for", lambda *_: None)
    plain = select(replace(train, x=x), "backward_p", test=test).details
    assert quick["removed"] == plain["removed"]
    assert quick["p_values"] == pytest.approx(plain["p_values"], abs=1e-5)


@pytest.mark.parametrize("test", ["wald", "likelihood_ratio"])
@pytest.mark.parametrize("share", [1.0, 0.5])
def test_a_column_that_separates_the_outcomes_is_kept(test, share):
    train = mixed_table()
    x = train.x.copy()
    x[:, 2] = train.y * (np.arange(len(train)) < share * len(train))
    with logging_fits() as fit_log:
        selection = select(replace(train, x=x), "backward_p", test=test)
    assert 2 in selection.columns
    assert any("separates" in each for each in fit_log.notes) == (test == "wald")


def test_of_two_equal_columns_one_is_kept():
    train = mixed_table().columns(np.array([0, 0, 1, 1]))
    assert select(train, "backward_p").columns.tolist() == [0, 2]

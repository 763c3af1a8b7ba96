"""`init`, and how a DataFrame's columns are read."""

import numpy as np
import pandas as pd
import pytest
import yaml

import cohortbench
from cohortbench.cohorts.load import load
from cohortbench.commands.init import starter_config
from cohortbench.interface.configs import kept
from cohortbench.plan.plan import load_plan
from tests.runs import write_cohort


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_cohort(tmp_path / "own.csv")
    return pd.read_csv("own.csv")


def cohort_of(config):
    return load(load_plan(kept(config)).cohort_specs[0])


def test_a_path_gives_the_config_of_the_command(frame):
    assert cohortbench.init("own.csv", outcome="died") == yaml.safe_load(
        starter_config("own.csv", "died").text
    )


def test_dtypes_decide_what_a_column_is_and_the_frame_is_left_alone(frame):
    frame["grade"] = pd.Categorical(np.resize(["low", "mid", "high"], 120), ["low", "mid", "high"], True)
    frame["pain"] = pd.Categorical(np.resize([1, 2, 3, 4], 120))
    frame["smoker"] = pd.array(np.resize([True, False, None, True, False], 120), dtype="boolean")
    frame["ward"] = [1, "b", "c", "b", 1, "c"] * 20
    frame[7] = frame.pop("x5")
    before = frame.copy()
    columns = {each.name: each for each in cohort_of(cohortbench.init(frame, outcome="died")).columns}
    kinds = [columns[name].kind for name in ("grade", "pain", "smoker", "ward", "7")]
    assert kinds == ["ordinal", "nominal", "nominal", "nominal", "numeric"]
    assert columns["grade"].levels == ("low", "mid", "high")
    pd.testing.assert_frame_equal(frame, before)


def test_a_named_index_can_group_rows_and_is_never_a_predictor(frame):
    frame.index = pd.Index(np.arange(120) // 2, name="who")
    cohort = cohort_of(cohortbench.init(frame, outcome="died", group="who", drop=["x5"]))
    assert len(set(cohort.groups)) == 60 and cohort.names == ["x0", "x1", "x2", "x3", "x4"]
    frame.index = pd.Index(np.arange(120) / 7, name="when")
    assert "when" not in cohort_of(cohortbench.init(frame, outcome="died")).names


def test_a_frame_may_stand_for_a_path_and_numpy_for_numbers(frame):
    study = {
        "datasets": ["own"],
        "selectors": [{"chi2": {"k": np.arange(1, 4)}}],
        "classifiers": ["logistic"],
    }
    config = {"datasets": {"own": {"path": frame, "outcome": "died"}}, "studies": {"main": study}}
    assert len(load_plan(kept(config)).studies["main"].cells) == 3
    assert np.array_equal(cohort_of(config).y, frame["died"]) and config["datasets"]["own"]["path"] is frame


def test_results_can_be_changed_after_init(frame):
    assert len(cohort_of(cohortbench.init(frame, outcome="died") | {"results": "elsewhere"}).y) == 120


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda frame: frame.rename(columns={"died": "dies"}), "'dies'"),
        (lambda frame: frame.rename(columns={"x1": "x0"}), "duplicate column names"),
        (lambda frame: frame.iloc[:0], "is empty"),
        (lambda frame: frame.to_numpy(), "Expected a pandas DataFrame"),
    ],
)
def test_a_refused_frame_leaves_no_copy_of_its_patients(frame, tmp_path, change, words):
    with pytest.raises(cohortbench.UserError, match=words):
        cohortbench.init(change(frame), outcome="died")
    assert [path.name for path in tmp_path.iterdir()] == ["own.csv"]

"""Reading a time and a status column."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx
from typer.testing import CliRunner

import cohortbench
from cohortbench.cli import app
from cohortbench.cohorts.load import load
from cohortbench.cohorts.summary import describe
from cohortbench.commands.init import starter_config
from cohortbench.engine.weighing import event_rate
from cohortbench.errors import UserError
from cohortbench.plan.plan import make_plan
from tests.runs import Project
from tests.support import shared_file


def registry(rows=1500, closing=6.0):
    """Entry over five years from 2010, a closing date, and a risk that falls with the year.

    `truth` is by 24 months.
    """
    random = np.random.default_rng(0)
    entry, age = random.uniform(0, 5, rows), random.normal(60, 10, rows).round()
    relapse = random.exponential(1 / (0.5 * np.exp(0.04 * (age - 60) - 0.45 * entry)))
    death = random.exponential(12, rows)
    years = np.minimum(np.minimum(relapse, death), closing - entry)
    frame = pd.DataFrame(
        {"age": age, "crp": random.gamma(2, 9, rows).round(1), "months": (12 * years).round(2)}
    )
    frame["entered"] = (pd.Timestamp("2010-01-01") + pd.to_timedelta((365.25 * entry).round(), "D")).strftime(
        "%Y-%m-%d"
    )
    frame["status"] = np.select([years == relapse, years == death], ["relapse", "died"], "alive")
    frame.attrs["truth"] = ((relapse <= 2) & (relapse < death)).mean()
    return frame


def loaded(frame, folder, **settings):
    frame.to_csv(folder / "own.csv", index=False)
    dataset = {
        "path": "own.csv",
        "outcome": "status",
        "positive": "relapse",
        "time": "months",
        "horizon": 24,
        "competing": "died",
    }
    dataset = {key: value for key, value in (dataset | settings).items() if value is not None}
    return load(
        make_plan(
            {"datasets": {"own": dataset}, "studies": {"main": {"datasets": "own"}}}, folder
        ).cohort_specs[0]
    )


def test_everyone_is_kept_and_check_gives_the_follow_up(tmp_path):
    cohort = loaded(frame := registry(), tmp_path)
    said = "\n".join(describe(cohort))
    assert len(cohort.y) == 1500 and cohort.horizon.shown == "24 months"
    assert (
        re.search(r"Median follow-up: \d\d\.\d+ months", said)
        and f"{(frame.months >= 24).sum():,} at 24" in said
    )


def test_the_date_of_entry_is_found_and_allowed_for(tmp_path):
    frame = registry(20_000, closing=5.5)
    frame["last_seen"] = (
        pd.to_datetime(frame.entered) + pd.to_timedelta(30.4375 * frame.months, "D")
    ).dt.strftime("%Y-%m-%d")
    cohort, blind = (loaded(each, tmp_path) for each in (frame, frame.drop(columns="entered")))
    assert [each.name for each in cohort.censoring_by] == ["entered"]
    errors = [abs(event_rate(each, each.own_rows) - frame.attrs["truth"]) for each in (cohort, blind)]
    assert errors[0] < 0.01 < errors[1]


def test_a_year_whose_patients_never_reach_the_horizon_is_no_predictor(tmp_path):
    frame = registry(closing=5.0)
    cohort = loaded(frame.assign(year=frame.pop("entered").str[:4]), tmp_path)
    assert cohort.names == ["age", "crp"] and [each.name for each in cohort.censoring_by] == ["year"]


def test_several_values_beside_the_event_need_a_word(tmp_path):
    with pytest.raises(UserError, match=r"'alive', 'died'.*`competing`"):
        loaded(registry(), tmp_path, competing=None)
    with pytest.raises(UserError, match="Did you mean 'died'"):
        loaded(registry(), tmp_path, competing="dead")
    assert not (loaded(registry(), tmp_path, competing=[]).outcome.status == 2).any()


def test_a_horizon_that_too_few_reach_is_refused_with_one_that_works(tmp_path):
    with pytest.raises(UserError, match="too few") as caught:
        loaded(registry(), tmp_path, horizon=120)
    works = float(re.search(r"`horizon` of (\d+) works", str(caught.value))[1])
    assert 55 < works < 72 and loaded(registry(), tmp_path, horizon=works).y.any()


@pytest.mark.parametrize(
    ("cell", "said"), [(-3, "'-3' in row 9"), ("soon", "'soon' in row 9"), (None, "blank in 1 row: 9")]
)
def test_a_bad_time_is_named_with_its_row(cell, said, tmp_path):
    frame = registry().astype({"months": object})
    frame.loc[7, "months"] = cell
    with pytest.raises(UserError, match=said):
        loaded(frame, tmp_path)
    cohort = loaded(frame, tmp_path, missing={"months": "" if cell is None else cell})
    assert cohort.exclusions == ((1, "with no follow-up time"),)


@pytest.mark.parametrize(
    ("file", "settings", "rows", "risk"),
    [
        ("gbsg", {"time": "rfstime", "horizon": 1826}, 686, 0.508),
        ("rotterdam", {"time": "rfstime", "horizon": 1826}, 2982, 0.430),
        (
            "pbc",
            {"time": "time", "horizon": 1826, "positive": ["dead"], "competing": ["transplant"]},
            418,
            0.292,
        ),
        (
            "mgus2",
            {"time": "months", "horizon": 180, "positive": ["progressed"], "competing": ["died"]},
            1384,
            0.087,
        ),
    ],
)
def test_real_cohorts_have_their_known_risks(file, settings, rows, risk, tmp_path):
    config = yaml.safe_load(
        starter_config(shared_file(f"suite/follow-up/{file}.csv"), "status", **settings).text
    )
    cohort = load(make_plan(config, tmp_path).cohort_specs[0])
    assert (len(cohort.y), event_rate(cohort, cohort.own_rows)) == (rows, approx(risk, abs=0.001))


def test_from_init_to_a_report_and_risks_and_dropping_gets_no_verdict(tmp_path):
    registry(600).to_csv(tmp_path / "own.csv", index=False)
    settings = {"time": "months", "horizon": 24.0, "competing": ["died"]}
    project = Project(
        tmp_path, yaml.safe_load(starter_config(tmp_path / "own.csv", "status", ["relapse"], **settings).text)
    )
    project.config["datasets"]["dropped"] = project.config["datasets"]["own"] | {"censored": "drop"}
    project.config["studies"]["main"] = {
        "datasets": ["own", "dropped"],
        "classifiers": ["cox"],
        "validation": {"folds": 3, "repeats": 1},
    }
    project.cli("run", "my.yaml")
    page, summary = (
        (project.results / "main" / name).read_text() for name in ("report.html", "summary.json")
    )
    for said in (
        "within 24 months",
        "Aalen-Johansen",
        "Incidence by risk group",
        "Numbers at risk",
        "we excluded",
        "No verdict can be given",
    ):
        assert said in page
    model = json.loads(summary)["own"]["model"]
    assert (
        model["expected"] == approx(model["observed"], abs=0.02)
        and 0.5 < model["concordance"] < model["auc"] + 0.05
    )
    project.cli("fit", "my.yaml", "--dataset", "own", "-o", "my.model")
    assert "'status' = relapse within 24 months" in project.cli(
        "predict", "my.model", "own.csv", "-o", "risks.csv"
    )
    assert pd.read_csv(tmp_path / "risks.csv").risk.mean() == approx(model["expected"], abs=0.01)


def started(frame, folder, *options):
    frame.to_csv(folder / "own.csv", index=False)
    given = ["--outcome", "status", "--positive", "relapse", "--time", "months", "--competing", "died"]
    return CliRunner().invoke(app, ["init", str(folder / "own.csv"), *given, *options])


def test_init_leaves_out_a_few_blank_times_and_takes_the_setting_for_many(tmp_path):
    def rows(result):
        return len(load(make_plan(yaml.safe_load(result.stdout), tmp_path).cohort_specs[0]).y)

    frame = registry()
    frame.loc[:1, "months"] = None
    assert rows(started(frame, tmp_path, "--horizon", "24")) == 1498
    frame.loc[:299, "months"] = None
    said = str(started(frame, tmp_path, "--horizon", "24").exception)
    assert "--set" in said
    assert (
        rows(started(frame, tmp_path, "--horizon", "24", "--set", re.search("`(missing.*?)`", said)[1]))
        == 1200
    )


@pytest.mark.parametrize("text", ["missing", "missing: {", "outcome: age", "mising: 9"])
def test_init_refuses_what_is_no_setting(text, tmp_path):
    assert isinstance(started(registry(), tmp_path, "--horizon", "24", "--set", text).exception, UserError)


def test_init_takes_the_unit_and_names_a_horizon_before_every_event(tmp_path):
    frame = registry().assign(months=lambda each: 30 * each.months + 10)
    said = str(started(frame, tmp_path, "--horizon", "2", "--time-unit", "days").exception)
    assert "horizon of 2 days" in said and "`positive`" not in said
    printed = yaml.safe_load(started(frame, tmp_path, "--horizon", "730", "--time-unit", "days").stdout)
    settings = {"positive": "relapse", "competing": "died", "time": "months", "horizon": 730}
    returned = cohortbench.init(tmp_path / "own.csv", "status", time_unit="days", **settings)
    for config in (printed, returned):
        assert load(make_plan(config, tmp_path).cohort_specs[0]).horizon.shown == "730 days"

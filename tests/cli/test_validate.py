"""`validate` and the points chart, through the real commands."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cohortbench.commands.explain import explain_model
from cohortbench.commands.validate import validate_file
from cohortbench.errors import UserError
from cohortbench.models.model_file import read_model
from tests.runs import Project

WARD = "<b>ward</b> é"


def patients(rows, seed, shift=0.0, strength=1.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"age": random.normal(60, 10, rows).round(), "crea": random.lognormal(0, 0.4, rows).round(2)}
    )
    frame[WARD] = random.choice(["north", "</script>"], rows)
    log_odds = (
        strength * ((frame.age - 60) / 10 + np.log(frame.crea) + (frame[WARD] == "north")) - 1.5 + shift
    )
    event, lost = random.exponential(12 / np.exp(log_odds)), random.uniform(0, 40, rows)
    return frame.assign(
        survived=np.where(random.random(rows) < expit(log_odds), "no", "yes"),
        months=np.minimum(event, lost).round(2) + 0.01,
        status=(event < lost) * 1,
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validate")
    patients(900, 0).to_csv(folder / "own.csv", index=False)
    patients(900, 1, shift=1.0, strength=0.6).to_csv(folder / "other.csv", index=False)
    own, timed = (
        {"path": "own.csv", "predictors": ["age", "crea", WARD]},
        {"outcome": "status", "time": "months", "horizon": 12},
    )
    config = {
        "datasets": {
            "plain": own | {"outcome": "survived", "positive": "no"},
            "timed": own | timed,
            "other": {"path": "other.csv", "outcome": "status"},
        },
        "studies": {
            "plain": {"datasets": "plain", "validation": {"nested": False, "repeats": 1}},
            "timed": {"datasets": "timed", "validation": {"external": "other", "nested": False}},
        },
    }
    (project := Project(folder, config)).run()
    for study in config["studies"]:
        project.cli("fit", "my.yaml", "--study", study, "-o", f"{study}.model")
    return project


def validated(project, model, file="other.csv", update=None, settings=(), **named):
    validate_file(
        project.folder / model,
        project.folder / file,
        output := project.folder / "out",
        update,
        settings,
        **named,
    )
    return next(iter(json.loads((output / "summary.json").read_text()).values()))


def risks_of(path, frame):
    saved = read_model(path)
    levels = {each.name: {level: at for at, level in enumerate(each.levels)} for each in saved.columns}
    x = np.column_stack(
        [frame[name].map(levels[name]) if levels[name] else frame[name] for name in saved.names]
    )
    return saved.model.predict(x.astype(float))[0]


def test_it_gives_the_figures_of_the_studys_own_external_validation(project):
    study = json.loads((project.results / "timed" / "summary.json").read_text())["timed"]["model"]
    found = validated(project, "timed.model")["model"]
    for key in (
        "auc",
        "auc_interval",
        "slope",
        "observed",
        "expected",
        "brier",
        "sensitivity",
        "concordance",
    ):
        assert found[key] == approx(study[key]) and found[key] == approx(
            study["test_sets"]["other"].get(key, found[key])
        )


def test_an_update_is_the_logistic_recalibration_and_its_gain_is_cross_validated(project, visit):
    said = project.cli("validate", "plain.model", "other.csv", "-o", "new", "--update", "slope")
    found = json.loads((project.folder / "new" / "summary.json").read_text())["other"]
    other = pd.read_csv(project.folder / "other.csv")
    y, risks = other.survived == "no", risks_of(project.folder / "plain.model", other)
    assert (found["model"]["auc"], found["model"]["observed"]) == approx((roc_auc_score(y, risks), y.mean()))
    assert "too low and too extreme" in said and "Did updating help? Yes." in said
    line = LogisticRegression(C=1e12, tol=1e-10).fit(z := logit(risks)[:, None], y)
    updated = risks_of(project.folder / "new" / "updated.model", other)
    assert updated == approx(line.predict_proba(z)[:, 1], abs=1e-5)
    apparent = np.mean((risks - y) ** 2 - (updated - y) ** 2)
    assert 0 < found["update"]["brier_gain_interval"][0] < found["update"]["brier_gain"] < apparent
    with pytest.raises(UserError, match="was updated on other"):
        validated(project, "new/updated.model")
    page = visit(project.folder / "new" / "report.html")
    assert {WARD, "</script>"} <= set(page.locator("td").all_text_contents())


def test_an_updated_model_still_has_its_equation_and_a_chart_for_the_new_patients(project, visit):
    validated(project, "timed.model", update="intercept")
    explain_model(model := project.folder / "out" / "updated.model", folder := project.folder / "explained")
    exec((folder / "equation.py").read_text(), equation := {})
    other = pd.read_csv(project.folder / "other.csv")[:20]
    assert [equation["risk"](each) for each in other.to_dict("records")] == approx(
        risks_of(model, other), abs=1e-9
    )
    assert (
        read_model(model).about.points.intercept
        > read_model(project.folder / "timed.model").about.points.intercept
    )
    page = visit(folder / "points.html")
    assert WARD in page.locator("th").all_text_contents() and "against the full model" in page.inner_text(
        "body"
    )


def test_an_outcome_under_another_name_does_not_inherit_a_reversed_event(project):
    other = pd.read_csv(project.folder / "other.csv")
    other.assign(died=(other.pop("survived") == "no") * 1).to_csv(project.folder / "died.csv", index=False)
    assert (
        validated(project, "plain.model", "died.csv", outcome="died")["model"]
        == validated(project, "plain.model")["model"]
    )


def test_follow_up_under_another_name_and_unit_must_be_declared(project):
    other = pd.read_csv(project.folder / "other.csv")
    other.assign(years=other.pop("months") / 12).to_csv(project.folder / "years.csv", index=False)
    with pytest.raises(UserError, match="no follow-up column 'months'"):
        validated(project, "timed.model", "years.csv")
    found = validated(project, "timed.model", "years.csv", settings=["time: years", "horizon: 1"])["model"]
    assert found["auc"] == approx(validated(project, "timed.model")["model"]["auc"])


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        ("own.csv", (), "developed on own.csv"),
        ("other.csv", ["months"], "--set takes a setting"),
        ("few.csv", (), "too few to test"),
    ],
)
def test_what_is_no_test_is_refused(project, file, settings, message):
    other = pd.read_csv(project.folder / "other.csv")
    pd.concat([other[other.survived == "no"][:3], other[other.survived == "yes"][:80]]).to_csv(
        project.folder / "few.csv", index=False
    )
    with pytest.raises(UserError, match=message):
        validated(project, "plain.model", file, settings=settings)


def test_a_users_own_report_is_not_overwritten(project):
    (folder := project.folder / "mine").mkdir()
    (folder / "report.html").write_text("mine")
    assert "Nothing was overwritten" in project.cli(
        "validate", "plain.model", "other.csv", "-o", "mine", succeeds=False
    )
    assert [path.name for path in folder.iterdir()] == ["report.html"]

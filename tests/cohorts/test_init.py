from pathlib import Path

import numpy as np
import pytest
import yaml

from cohortbench.commands.check import check_only
from cohortbench.commands.init import starter_config
from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import parse
from cohortbench.errors import UserError
from cohortbench.plan.plan import load_plan
from cohortbench.plan.sources import resolve
from tests.cohorts.registry import loaded, registry, saved

TABLE = registry()


@pytest.fixture(autouse=True)
def in_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cohort_of(text):
    ((name, settings),) = yaml.safe_load(text)["datasets"].items()
    return loaded(resolve(name, {name: parse(Dataset, settings)}, Path()))


def test_what_the_checks_find_is_written_into_a_config_that_loads():
    awkward = {
        "doctor_id": np.arange(80) % 25,
        "Patient #": np.arange(80) // 2,
        "décès: date": np.where(TABLE.died == "Yes", "2020-01-05", None),
        "no": [f"{each} mg" for each in TABLE.age],
    }
    text = starter_config(saved(Path(), TABLE.assign(**awkward), "mon régistre.csv"), "died").text
    cohort = cohort_of(text)
    assert cohort.names == ["age", "creat", "sex", "smoker", "killip"]
    assert cohort.groups.tolist() == (np.arange(80) // 2).tolist()
    for comment in ("gives the outcome away by its blanks", "time of prediction", "# nominal: [killip]"):
        assert comment in text


def test_options_are_carried_over_and_an_unclear_outcome_is_asked_for():
    path = saved(Path(), TABLE.replace({"Yes": "décédé"}).to_csv(index=False).encode("cp1252"), "heart.csv")
    with pytest.raises(UserError, match="--positive"):
        starter_config(path, "died", None, encoding="cp1252")
    cohort = cohort_of(starter_config(path, "died", ["décédé"], encoding="cp1252").text)
    assert cohort.y.tolist() == (TABLE.died == "Yes").tolist()


def test_the_grid_fits_the_events():
    text = starter_config(saved(Path(), TABLE.assign(died=np.arange(80) % 20 == 0)), "died").text
    study = yaml.safe_load(text)["studies"]["main"]
    assert study["validation"]["folds"] == 4
    assert {"threshold": {"ratio": 19}} in study["resampling"]
    Path("my.yaml").write_text(text)
    assert "patients: 80 rows, 4 events (5.0%)" in check_only(load_plan(Path("my.yaml")))

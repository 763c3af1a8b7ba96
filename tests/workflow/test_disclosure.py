"""Nothing in the folder for sharing tells of a single patient."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.runs import Project

PLANTED = ["zebrafish", "quixotic", "xylophone", "Kleinstadt", "Ruritanian", "marmalade"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("planted"), np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.normal(60, 10, 300).round(), "crp": random.gamma(2, 9, 300).round(1)})
    frame["died"] = (random.random(300) < 1 / (1 + np.exp(1 - (frame.age - 60) / 8))) * 1
    frame["site"] = random.choice(["east", "west", "north"], 300)
    frame["origin"] = random.choice(["local", "abroad"], 300)
    frame["comment"] = random.choice(["", "seen", "none"], 300)
    frame["note"] = ""
    frame.loc[:2, "comment"] = ["keeps a zebrafish", "quixotic", "plays the xylophone"]
    frame.loc[3:4, ["site", "died"]] = "Kleinstadt", 1
    frame.loc[5, "origin"] = "Ruritanian"
    frame.loc[6:8, "note"] = ["marmalade", "marmalade diet", "likes marmalade"]
    frame.to_csv(folder / "own.csv", index=False)
    dataset = {"path": "own.csv", "outcome": "died", "subgroups": ["site", "origin"]}
    study = {"datasets": "own", "selectors": ["none", {"chi2": {"k": 2}}], "classifiers": ["logistic", "c45"]}
    studies = {"main": study, "sites": study | {"validation": {"site": "site"}}}
    studies["paper"] = {"design": "khan2025", "datasets": "own", "validation": {"folds": 2, "repeats": 1}}
    project = Project(folder, {"datasets": {"own": dataset}, "studies": studies})
    project.cli("run", "my.yaml")
    project.cli("fit", "my.yaml", "--study", "main", "--cell", "none + logistic + none")
    return project


def test_no_planted_word_is_in_a_studys_folder_or_the_index(project):
    shared = {"index": (project.results / "index.html").read_bytes()}
    for study in project.config["studies"]:
        shared |= project.contents(f"results/{study}")
    with zipfile.ZipFile(project.results / "main" / "own.model") as model:
        shared |= {name: model.read(name) for name in model.namelist()}
    assert len(shared) > 100
    assert [(name, word) for name, each in shared.items() for word in PLANTED if word.encode() in each] == []


def test_no_site_of_under_five_patients_is_scored_apart(project):
    record = json.loads((project.results / project.scores("sites")[0]["file"]).read_text())
    assert min(sum(fold[count] for count in ("tp", "fp", "fn", "tn")) for fold in record["folds"]) >= 5
    page = (project.results / "sites" / "report.html").read_text()
    assert "no non-events" not in page and "only one outcome" not in page

import csv
import json
from dataclasses import dataclass

import numpy as np
import pytest

from cohortbench.analysis.results import read_study
from cohortbench.plan.plan import Plan
from cohortbench.report.scores import scores_table
from cohortbench.report.study import study_files
from cohortbench.report.tables.table import as_csv
from cohortbench.store.studies import StudyFolder
from cohortbench.workflow.folders import owner_of
from tests.analysis.studies import appraised
from tests.runs import compute, write_cohort

HOSTILE = ["<script>alert(1)</script>", "=1+1", "a|b", "%_&", "$x$", "créatinine", "_hidden"]


@dataclass
class Report:
    plan: Plan
    name: str

    def __post_init__(self):
        self.study, self.folder = self.plan.studies[self.name], self.plan.results / self.name
        self.results, folder = read_study(self.study), StudyFolder(self.folder)
        folder.claim(owner_of(self.plan, self.study))
        folder.publish("scores", {"scores.csv": as_csv(scores_table(self.study)).encode()})
        self.files = folder.publish(
            "report",
            {
                name: text.encode()
                for name, text in study_files(self.results, appraised(self.results)).items()
            },
        )
        self.html = (self.folder / "report.html").read_text()
        self.summary = json.loads((self.folder / "summary.json").read_text(), parse_constant=pytest.fail)

    def table(self, name):
        [path] = (self.folder / "tables").glob(f"{name}.csv")
        with path.open(newline="") as stream:
            return list(csv.DictReader(stream))


def write_patients(path, rows, signal):
    """Numbers under hostile names, of which two predict `died`, and a ward with one level of 3 patients."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, len(HOSTILE))).round(3)
    died = random.random(rows) < 1 / (1 + np.exp(1 - signal * x[:, :2].sum(axis=1)))
    wards = ["<b>rare</b>"] * 3 + [("east", "west", "<b>north</b>")[at % 3] for at in range(rows - 3)]
    x[0, 2] = 987.654
    lines = [[at + 1, *x[at], wards[at], int(died[at])] for at in range(rows)]
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["patient_id", *HOSTILE, "ward", "died"], *lines])


@pytest.fixture(scope="session")
def hostile_names():
    return HOSTILE


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """The report of a study, by its name. All studies are computed once."""
    folder = tmp_path_factory.mktemp("reports")
    write_patients(folder / "signal.csv", 360, signal=1.5)
    write_patients(folder / "noise.csv", 44, signal=0)
    write_cohort(folder / "wide.csv", rows=40, columns=5000)
    (folder / "broken_model.py").write_text(
        "from sklearn.dummy import DummyClassifier\n\n\n"
        "class Broken(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        raise RuntimeError('<i>out of tune</i>')\n"
    )
    signal = {"path": "signal.csv", "outcome": "died"}
    quick = {"folds": 3, "repeats": 1}
    config = {
        "datasets": {
            "registry": signal | {"subgroups": ["ward"], "scores": {"_score $1$ <b>": {"column": "=1+1"}}},
            "noise": {"path": "noise.csv", "outcome": "died"},
            "wide": {"path": "wide.csv", "outcome": "died"},
            "côté <a>": signal,
            "cête <a>": signal,
        },
        "studies": {
            "main": {
                "datasets": ["registry"],
                "selectors": ["none", {"chi2": {"k": [2, 4]}}],
                "classifiers": ["logistic", "gaussian_nb", {"svm_rbf": {"gamma": 100}}],
                "resampling": ["none", "oversample", {"threshold": {"ratio": [2, 10]}}],
                "validation": {"folds": 3, "repeats": 2, "seed": 41},
            },
            "many #1": {
                "datasets": ["noise", "côté <a>", "cête <a>"],
                "classifiers": ["logistic", "gaussian_nb"],
                "validation": quick,
            },
            "naive": {
                "datasets": ["registry"],
                "classifiers": ["logistic", "gaussian_nb"],
                "validation": quick | {"nested": False},
            },
            "wards": {
                "datasets": ["côté <a>"],
                "classifiers": ["logistic", "gaussian_nb"],
                "metric": {"cost": 5},
                "validation": quick | {"site": "ward"},
            },
            "wide": {"datasets": ["wide"], "selectors": [{"chi2": {"k": 3}}], "validation": quick},
            "broken": {"datasets": ["noise"], "classifiers": ["broken_model:Broken"], "validation": quick},
            "paper": {
                "design": "desuky2016",
                "datasets": ["noise"],
                "validation": {"folds": 2, "repeats": 1},
            },
        },
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        plan = compute(config, folder)
    return {name: Report(plan, name) for name in plan.studies}

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import yaml

from cohortbench.analysis.results import StudyResults, read_study
from cohortbench.appraisal.stored import read_appraised, write_appraised
from cohortbench.commands.export import export_study
from cohortbench.report.study import study_files
from tests.analysis.studies import appraised
from tests.papers.designs import run, smaller
from tests.runs import compute

PRIVATE = "987.654"  # one patient's value


@dataclass
class Exported:
    folder: Path
    results: StudyResults
    report: dict[str, str]  # its files' content

    @property
    def output(self):
        return self.folder / "paper"


def write_patients(path, rows, seed):
    """Censored follow-up under awkward names. Two rows lack a time, and three patients in theatre died."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2)).round(3)
    event, loss = random.exponential(12 / np.exp(x.sum(axis=1))), random.uniform(4, 40, rows)
    months, died = (np.minimum(event, loss) + 0.1).round(1).tolist(), (event < loss).astype(int)
    wards = np.array(["@east", "<b>west</b>"] * (rows // 2), dtype=object)
    wards[np.flatnonzero(event < 3)[:3]] = wards[np.flatnonzero((event > loss) & (loss > 11))[:12]] = (
        "theatre"
    )
    x[5, 1], months[-2:] = float(PRIVATE), ["", ""]
    with path.open("w", newline="", encoding="utf-8") as stream:
        lines = zip(*x.T, wards, months, died, strict=True)
        csv.writer(stream).writerows([["=1+1", "crea", "ward", "months", "died"], *lines])


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """A censored study with an external cohort, and its export."""
    folder = tmp_path_factory.mktemp("export")
    write_patients(folder / "ours.csv", 300, 0)
    write_patients(folder / "theirs.csv", 160, 1)
    ours = {"path": "ours.csv", "outcome": "died", "time": "months", "horizon": 10, "subgroups": ["ward"]}
    untimed = {"missing": {"months": ""}}
    study = {"validation": {"external": ["theirs"], "folds": 2, "repeats": 1}, "added_value": ["=1+1"]}
    config = {
        "datasets": {"ours": ours | untimed, "theirs": {"path": "theirs.csv", "outcome": "died"} | untimed},
        "studies": {"main": {"datasets": ["ours"], **study}},
    }
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    results = read_study(study := compute(config, folder).studies["main"])
    write_appraised(study.appraisal_file(study.cohort_specs[0]), appraised(results)["ours"])
    export_study(folder / "my.yaml", None, folder / "paper", unmasked=False)
    return Exported(folder, results, study_files(results, read_appraised(study)))


@pytest.fixture(scope="session")
def rerun(exported):
    """A paper's design on a user's patients."""
    section = {"mine": {"path": "theirs.csv", "outcome": "died", "drop": ["months"]}}
    return run(exported.folder, "umar2021", smaller, section, datasets="mine")

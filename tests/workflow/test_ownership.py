"""A run destroys nothing, and nothing stale passes for current. Through the real commands."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from cohortbench.models.model_file import read_model
from tests.runs import Project, own_project, write_cohort
from tests.support import FIXTURES


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = own_project(tmp_path_factory.mktemp("finished"), classifiers=["logistic", "knn"])
    project.config["datasets"]["own"]["drop"] = ["x4", "x5"]
    project.cli("run", "my.yaml")
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(
        shutil.copytree(finished.folder, tmp_path / "copy"), json.loads(json.dumps(finished.config))
    )


def test_a_patient_file_where_the_scores_would_go_is_named_before_any_job(tmp_path):
    project = own_project(tmp_path)
    (tmp_path / "main").mkdir()
    (tmp_path / "own.csv").rename(tmp_path / "main" / "scores.csv")
    (tmp_path / "index.html").write_text("my own page")
    project.config |= {"results": ".", "datasets": {"own": {"path": "main/scores.csv", "outcome": "died"}}}
    project.command()
    before = project.contents()
    for printed in (project.cli("run", "my.yaml", succeeds=False), project.run("--forceall", succeeds=False)):
        assert f"{tmp_path / 'main' / 'scores.csv'} was not written by cohortbench" in printed
        assert (
            f"{tmp_path / 'index.html'} was not written" in printed and "another `results` folder" in printed
        )
    assert project.contents() == before


@pytest.mark.parametrize(
    "name", ["main/tables/winners.md", "main/scores.csv", "main/report.html", "index.html"]
)
def test_an_edited_file_is_never_overwritten(name, project):
    with (project.results / name).open("a") as file:
        file.write("my remark")
    project.config["studies"]["main"]["classifiers"].append("majority")
    before = project.contents("results")
    assert f"{project.results / name} was edited since" in project.cli("run", "my.yaml", succeeds=False)
    assert project.contents("results") == before
    (project.results / name).rename(project.folder / "mine")
    project.cli("run", "my.yaml")
    assert len(project.scores()) == 3


def test_prune_asks_for_a_config(project):
    before = project.contents("results")
    assert "Name the config" in project.cli("prune", "--delete", succeeds=False)
    assert project.contents("results") == before


def test_two_configs_from_init_keep_their_reports_and_cells_and_both_are_listed(tmp_path):
    project = own_project(tmp_path)
    for seed, name in enumerate(["north", "south"]):
        write_cohort(tmp_path / f"{name}.csv", seed=seed)
        init = [sys.executable, "-m", "cohortbench", "init", f"{name}.csv", "--outcome", "died"]
        (tmp_path / f"{name}.yaml").write_bytes(subprocess.check_output(init, cwd=tmp_path))
    project.cli("run", "north.yaml")
    first = {name: content for name, content in project.contents("results").items() if "/work/" not in name}
    project.cli("run", "south.yaml")
    project.cli("prune", "south.yaml", "--delete")
    now = project.contents("results")
    changed = {name for name, content in first.items() if now.get(name) != content}
    assert changed == {"results/index.html", "results/.cohortbench/index.files.json"}
    reports = [path.relative_to(project.results).as_posix() for path in project.results.glob("*/report.html")]
    assert len(reports) == 2 and all(each in now["results/index.html"].decode() for each in reports)


def test_after_the_data_change_no_old_summary_or_model_stands_beside_new_scores(project):
    project.cli("fit", "my.yaml", "--cell", "none + logistic + none")
    model = (project.results / "main" / "own.model").read_bytes()
    write_cohort(project.folder / "own.csv", seed=5)
    project.cli("run", "my.yaml", "scores")
    assert {path.name for path in (project.results / "main").iterdir()} == {
        ".cohortbench",
        "scores.csv",
        "outdated",
    }
    assert "report.html" not in (project.results / "index.html").read_text()
    project.cli("run", "my.yaml")
    assert [path.read_bytes() for path in (project.results / "main" / "outdated").iterdir()] == [model]


def test_settings_that_give_the_same_cohort_recompute_nothing(project):
    project.config["datasets"]["own"] |= {"drop": ["x5", "x4"], "encoding": "utf-8"}
    assert project.computed() == []


def test_damage_that_keeps_size_and_time_is_recomputed_and_costs_no_report(project):
    project.cli("run", "my.yaml")
    damaged = (project.results / project.scores()[0]["file"]).with_suffix(".npz")
    status = damaged.stat()
    damaged.write_bytes(damaged.read_bytes()[::-1])
    os.utime(damaged, ns=(status.st_atime_ns, status.st_mtime_ns))
    summary = (project.results / "main" / "summary.json").read_bytes()
    assert len(project.computed()) == 1
    assert (project.results / "main" / "report.html").exists()
    project.cli("run", "my.yaml")
    assert (project.results / "main" / "summary.json").read_bytes() == summary


def test_fit_after_a_run_to_scores_gives_the_reports_model_and_predict_repeats_its_cautions(project):
    said = json.loads((project.results / "main" / "summary.json").read_text())["own"]["model"]
    shutil.rmtree(project.results / "work" / "baselines")
    project.cli("fit", "my.yaml", "-o", "my.model")
    assert read_model(project.folder / "my.model").about.validation == said
    assert said["cautions"][0] in project.cli("predict", "my.model", "own.csv", "-o", "risks.csv")


def test_a_model_that_holds_patients_is_not_put_in_the_folder_for_sharing(project):
    before = project.contents("results/main")
    assert "patient rows" in project.cli("fit", "my.yaml", "--cell", "none + knn + none")
    assert project.contents("results/main") == before
    assert len(list(project.results.glob("work/models/main/*.model"))) == 1


def test_a_folder_of_format_1_is_taken_over_without_a_refusal_or_a_lost_cell(tmp_path):
    project = Project(shutil.copytree(FIXTURES / "format-1" / "project", tmp_path / "old"), {})
    project.command = lambda: None  # it has a config of its own
    cells, scores = project.contents("results/cells"), pd.read_csv(project.results / "main" / "scores.csv")
    project.cli("run", "my.yaml")
    assert cells.items() <= project.contents("results/cells").items()
    now = pd.read_csv(project.results / "main" / "scores.csv")
    assert now.auc.tolist() == pytest.approx(scores.auc.tolist(), abs=1e-6)
    assert [path.name for path in project.results.glob("*/report.html")] == ["report.html"]
    project.cli("predict", "results/main/patients.model", "patients.csv", "-o", "again.csv")
    risks = [pd.read_csv(project.folder / name).risk.tolist() for name in ("again.csv", "risks.csv")]
    assert risks[0] == pytest.approx(risks[1], abs=1e-6)

"""Nothing that has been computed is lost or wrong, whatever happens to a run."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from cohortbench.workflow.run import thaw
from tests.runs import Project, write_cohort
from tests.support import ROOT
from tests.workflow.gated import gated_project, wait_until

CONFIG = {
    "datasets": {"own": {"path": "own.csv", "outcome": "died"}},
    "studies": {
        "main": {
            "datasets": "own",
            "selectors": [{"genetic": {"population": 6, "generations": 2}}, {"chi2": {"k": [1, 2, 3, 4]}}],
            "classifiers": ["logistic", "gaussian_nb", "knn"],
            "resampling": ["none", "rose", "smote", {"metacost": {"ratio": 2}}],
            "validation": {"repeats": 3},  # long enough to be killed in, on a busy machine too
        }
    },
}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"), CONFIG)
    write_cohort(project.folder / "own.csv")
    project.run("scores")
    return project


@pytest.fixture
def fresh(undisturbed, tmp_path):
    shutil.copy(undisturbed.folder / "own.csv", tmp_path)
    return Project(tmp_path, CONFIG)


@pytest.fixture
def finished(undisturbed, tmp_path):
    return Project(shutil.copytree(undisturbed.folder, tmp_path / "copy"), CONFIG)


def test_kills_and_ctrl_c_lose_no_cell_and_the_same_command_resumes(fresh, undisturbed):
    moments, kept = random.Random(0), {}

    def under_way():
        """The first kill meets the check; each later one comes after a few more cells."""
        return any(fresh.results.glob("work/logs/check*")) and len(fresh.cell_times()) >= goal

    for turn, how in enumerate([signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGKILL]):
        goal = len(kept) + moments.randint(1, 8) if turn else 0
        # A shell that runs the tests in the background has Ctrl-C ignored.
        with fresh.start("scores", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
            wait_until(under_way, run)
            os.killpg(run.pid, how)
            assert "Traceback" not in run.communicate()[0]
        assert kept.items() <= fresh.cell_times().items()
        kept = fresh.cell_times()
    assert 0 < len(kept) < 60
    fresh.run("scores")
    assert kept.items() <= fresh.cell_times().items()
    assert fresh.scores() == undisturbed.scores()


def test_damaged_files_are_recomputed_and_nothing_else_is(finished, undisturbed):
    cut, edited, emptied, garbled = (finished.results / row["file"] for row in finished.scores()[:4])
    cut.write_bytes(cut.read_bytes()[:500])
    edited.write_text(edited.read_text().replace('"auc": 0.', '"auc": 1.', 1))  # valid JSON of the same size
    emptied.with_suffix(".npz").write_bytes(b"")
    garbled.with_suffix(".npz").write_bytes(garbled.with_suffix(".npz").read_bytes()[::-1])
    for stage in finished.results.glob("work/selections/*/*.json"):
        stage.write_text(stage.read_text().replace('"columns": [', '"columns": [5, '))
    for snapshot in finished.results.glob("work/cohorts/*"):
        snapshot.write_bytes(b"damaged")
    assert len(finished.computed()) == 4
    assert finished.scores() == undisturbed.scores()


def test_a_failed_write_leaves_no_partial_file_and_two_jobs_on_one_cell_do_no_harm(finished, undisturbed):
    lost = finished.results / finished.scores()[-1]["file"]
    lost.unlink()
    finished.run("scores", "--until", "check", "--forcerun", "check")  # freezes the plan for this folder
    before = set(finished.results.rglob("*"))
    job = subprocess.run(
        cells_job(finished),
        text=True,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert job.returncode == 1
    assert "Finished cells are kept" in job.stderr
    assert set(finished.results.rglob("*")) == before

    twins = [subprocess.Popen(cells_job(finished), stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [twin.wait() for twin in twins] == [0, 0]
    assert finished.computed() == []
    assert finished.scores() == undisturbed.scores()


def cells_job(project):
    [receipt] = thaw(project.results).grid_batches
    path = project.results / "work" / "receipts" / f"{receipt}.json"
    return [sys.executable, str(ROOT / "scripts" / "cells.py"), str(path), "1"]


def test_in_mid_run_a_second_run_is_refused_and_edited_data_mixes_nothing(tmp_path):
    project = gated_project(tmp_path / "edited")
    project.config["cells_per_job"] = 2
    original = (project.folder / "own.csv").read_bytes()
    with project.start("scores", cores=1) as first:
        wait_until((project.folder / "arrived").exists, first)
        assert "Another run is using the results folder" in project.run("scores", succeeds=False)
        write_cohort(project.folder / "own.csv", seed=1)
        (project.folder / "open").touch()
        assert first.wait() == 0, first.stdout.read()
    disturbed = project.scores()
    (project.folder / "own.csv").write_bytes(original)
    shutil.rmtree(project.results)
    del project.config["cells_per_job"]
    project.run("scores")
    assert project.scores() == disturbed

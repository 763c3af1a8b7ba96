"""What a run prints: findings, progress and a short ending, or else the cause of its failure."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from cohortbench.commands.prune import prune_results
from cohortbench.plan.plan import load_plan
from cohortbench.workflow import pace, screens
from cohortbench.workflow.job_logs import JobLog
from cohortbench.workflow.run import schedule
from cohortbench.workflow.screens import Progress, Screen
from tests.runs import compute, own_project

SCHEDULER_TALK = (
    "Building DAG",
    "localrule",
    "jobid",
    "Select jobs",
    "steps (",
    "Complete log",
    "Error in rule",
)


@pytest.fixture
def project(tmp_path):
    return own_project(tmp_path, classifiers=["logistic", "gaussian_nb"])


def test_findings_then_the_model_its_cautions_and_the_page_in_plain_lines(project):
    printed = project.cli("run", "my.yaml")
    places = [
        printed.index(each) for each in ("own: 120 rows", "2 of 2 cells computed", "own: Use ", "Too few")
    ]
    assert places == sorted(places) and printed.endswith("\nOpen results/main/report.html\n")
    assert not any(each in printed for each in (*SCHEDULER_TALK, "\x1b", "\r"))
    assert "localrule check" in next(project.folder.glob(".snakemake/log/*.log")).read_text()

    ending, bare = printed[printed.index("own: Use ") :], project.run("--forcerun", "finish_all")
    assert bare.endswith(ending) and not any(each in bare for each in SCHEDULER_TALK)
    assert project.cli("run", "my.yaml", "--quiet") == ""
    assert "localrule" in project.cli("run", "my.yaml", "--forcerun", "finish_all", "--printshellcmds")


def test_a_terminal_gets_a_bar_that_is_gone_by_the_ending(project):
    project.command()
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "cohortbench", "run", "my.yaml", "scores"], b""
    environment = project.environment | {"TERM": "xterm", "PYTHONUTF8": "1"}
    with subprocess.Popen(
        command, cwd=project.folder, env=environment, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        with suppress(OSError):  # how a terminal says that the program has gone
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    before, _, ending = shown.decode().rpartition("\x1b[2K")
    assert process.returncode == 0 and "━" in before and "━" not in ending
    assert "2 of 2 cells computed" in ending and ending.endswith("Scores: results/main/scores.csv\r\n")


def test_the_cause_of_a_failure_comes_last(project):
    project.config["datasets"]["own"]["outcome"] = "dead"
    cause = project.cli("check", "my.yaml", succeeds=False)
    for printed in (project.cli("run", "my.yaml", succeeds=False), project.run(succeeds=False)):
        assert printed.endswith(cause) and not any(each in printed for each in SCHEDULER_TALK)


def test_a_job_that_dies_without_a_word_is_quoted_and_its_log_named(tmp_path):
    (path := tmp_path / "cells.log").write_text("[cell] ok cells/a.json\nout of room\n")
    cause = JobLog(path).cause("")
    assert cause.startswith("out of room\n") and str(path) in cause and "memory" in cause


def test_the_time_left_follows_the_pace_so_far(project, monkeypatch):
    plan, clock = compute(project.config, project.folder), [0.0]
    cells = plan.studies["main"].cells
    for cell in cells:
        cell.path.unlink()
    monkeypatch.setattr(pace.time, "monotonic", lambda: clock[0])
    [job] = (run := schedule(plan)).grid_batches
    paced = pace.Pace(run, [job])
    assert paced.progress == Progress("0 of 2 cells", 0.0, None)
    paced.cell_done(job, cells[0].file, "ok")
    paced.cell_done(job, cells[1].file, "skipped")
    monkeypatch.setattr(pace, "LEAST_SHARE", 0)
    clock[0] = 60
    now = paced.progress
    assert now.seconds_left == pytest.approx(60 / now.share - 60) and now.words.endswith(" left")
    assert paced.tally == "2 of 2 cells computed in 60 s, 1 skipped."


def test_without_a_terminal_progress_is_a_line_now_and_then(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(screens.time, "monotonic", lambda: clock[0])
    screen = Screen()
    for clock[0] in range(600):
        screen.show(Progress("5 of 10 cells", 0.5, 600))
    lines = capsys.readouterr().err.splitlines()
    assert 5 < len(lines) < 20 and set(lines) == {" 50%  5 of 10 cells, about 10 min left"}


def test_the_bundled_configs_results_are_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_plan(Path("papers.yaml")).results == tmp_path / "results" / "papers"
    assert prune_results([Path("config.yaml")], delete=True) == [
        f"There is nothing in {tmp_path / 'results'} yet."
    ]

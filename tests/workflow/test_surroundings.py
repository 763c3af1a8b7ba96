"""Runs in awkward places: odd names, failing locks, quotas and profiles."""

import os
import signal
import subprocess

import pandas as pd
import pytest

from cohortbench.cores import usable_cores
from tests.runs import own_project
from tests.workflow.gated import gated_project, wait_until
from tests.workflow.locks import FAILURES, failing_locks


@pytest.mark.parametrize("kind", FAILURES)
def test_where_locks_fail_a_run_works_refuses_a_second_and_resumes_after_a_kill(kind, tmp_path):
    project = gated_project(tmp_path)
    project.environment |= failing_locks(kind, tmp_path, project.environment["PYTHONPATH"])
    with project.start("scores") as first:
        wait_until((tmp_path / "arrived").exists, first)
        assert "Another run is using the results folder" in project.run("scores", succeeds=False)
    (tmp_path / "open").touch()
    project.run("scores")
    assert {row["status"] for row in project.scores()} == {"ok"}


def test_ctrl_c_gives_one_plain_message(tmp_path):
    project = gated_project(tmp_path)
    with project.start("scores", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        wait_until((tmp_path / "arrived").exists, run)
        os.killpg(run.pid, signal.SIGINT)
        printed = run.communicate()[0]
    assert printed.endswith("the same command carries on from them.\n") and "rror" not in printed


def test_a_dash_a_folder_named_default_a_profile_without_cores_and_conda_do_no_harm(tmp_path):
    project = own_project(tmp_path)
    project.config["results"] = "-out"
    for name in ("default", "mine"):
        (tmp_path / name).mkdir()
    (tmp_path / "mine" / "config.yaml").write_text("printshellcmds: false\n")
    project.cli("run", "my.yaml", "--profile", "mine", "--sdm", "conda", "--conda-base-path", ".")
    assert (tmp_path / "-out" / "main" / "report.html").exists()


def test_control_characters_in_names_reach_no_table(tmp_path):
    project = own_project(tmp_path)
    frame = pd.read_csv(tmp_path / "own.csv").rename(columns={"x0": "heart\x1b[31m\x07 rate", "x1": "a\x0bb"})
    frame.assign(ward=["e\x01ast", "west"] * 60).to_csv(tmp_path / "own.csv", index=False)
    printed = project.cli("run", "my.yaml")
    written = b"".join([printed.encode(), *project.contents("results/main").values()])
    assert not set(written) & (set(range(32)) - set(b"\t\r\n")) and b"heart" in written
    project.config["studies"] = {"a\x1bb": project.config["studies"]["main"]}
    assert "\x1b" not in project.cli("run", "my.yaml", succeeds=False)


@pytest.mark.skipif(
    subprocess.run("unshare --mount true", shell=True, capture_output=True).returncode != 0,
    reason="needs the right to mount a folder read-only, since permissions do not stop root",
)
def test_a_read_only_results_folder_gets_one_plain_message(tmp_path):
    project = own_project(tmp_path)
    project.results.mkdir()
    script = 'mount --bind -o ro results results && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", script, "sh", *project.command()]
    done = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.strip().splitlines()[-1].startswith("Cannot write to the results folder")


def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path):
    (tmp_path / "cpu.max").write_text("100000 100000")
    real_open, real_exists, quota = open, os.path.exists, "/sys/fs/cgroup/cpu.max"
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or real_exists(path))
    monkeypatch.setattr(
        "builtins.open",
        lambda path, *a, **k: real_open(tmp_path / "cpu.max" if path == quota else path, *a, **k),
    )
    assert usable_cores() == 1

"""Jobs are forks of one parent, and yet each is a process of its own with its own log and status."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import psutil
import pytest

from cohortbench.workflow import launcher
from cohortbench.workflow.launcher import SLOW_IMPORTS, Launcher
from tests.support import ROOT

SCRIPT = """
import os, pathlib, signal, sys, time

order = sys.argv[1]
print(os.getppid(), "cohortbench.report.study" in sys.modules, hasattr(sys, "touched"), flush=True)
sys.touched = True
if order == "raise":
    raise ValueError("a slip")
if order.startswith("kill"):
    os.kill(os.getppid() if order == "kill parent" else os.getpid(), signal.SIGKILL)
while order == "wait" and not pathlib.Path("other.log").exists():
    time.sleep(0.01)
os._exit(0)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "model.py").write_text(SCRIPT)
    monkeypatch.setattr(launcher, "HOME", tmp_path)
    before, jobs = set(psutil.Process().children()), Launcher()
    jobs.start()
    monkeypatch.chdir(tmp_path)  # after the start, as with Snakemake's --directory
    jobs.expect({"model", "report"}, [])

    def printed(order, log="job.log"):
        jobs.run("model", order, 1, log)
        return (tmp_path / log).read_text().split()

    yield printed
    for parent in set(psutil.Process().children()) - before:
        parent.kill()


def test_a_job_finds_its_imports_done_and_nothing_that_an_earlier_job_did(run):
    (parent, *first), second = run("pass"), run("pass")
    assert first == ["False", "False"]
    assert second == [parent, "True", "False"]


def test_jobs_run_side_by_side(run):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(run, "wait")
        assert run("pass", "other.log")[0] == waiting.result(60)[0]


@pytest.mark.parametrize(("order", "status"), [("raise", 1), ("kill", -9), ("kill parent", 1)])
def test_a_job_that_dies_fails_and_the_next_one_runs(run, tmp_path, order, status):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(order)
    assert failure.value.returncode == status
    assert ("ValueError: a slip" in (tmp_path / "job.log").read_text()) == (order == "raise")
    assert len(run("pass", "next.log")) == 3


def test_every_script_is_listed_with_modules_that_exist():
    assert set(SLOW_IMPORTS) == {path.stem for path in (ROOT / "scripts").glob("*.py")}
    assert all(find_spec(f"cohortbench.{each}") for modules in SLOW_IMPORTS.values() for each in modules)

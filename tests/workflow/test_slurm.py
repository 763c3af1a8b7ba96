"""The Slurm profile, on the one-node cluster that .ci/with-slurm starts."""

import inspect
import os
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from cohortbench.plan.costs import megabytes
from cohortbench.plan.plan import load_plan
from cohortbench.workflow.slurm import poll_steadily
from tests.runs import own_project
from tests.support import ROOT
from tests.workflow.gated import gated_project, wait_until

on_cluster = pytest.mark.skipif(
    not os.environ.get("COHORTBENCH_TEST_SLURM"),
    reason="needs a test cluster, and never submits to a real one: run `.ci/with-slurm make test` as root",
)
PROFILE = [
    *("--profile", str(ROOT / "profiles" / "slurm")),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
]


def jobs(project):
    """(id, state, memory, time limit) of each of the project's jobs, oldest first."""
    listing = subprocess.check_output(["squeue", "-h", "-tall", "-Si", "-o%i %T %m %l %Z"], text=True)
    return [line.split()[:4] for line in listing.splitlines() if line.endswith(str(project.folder))]


@on_cluster
def test_a_cancelled_job_is_retried_with_more_scores_equal_a_local_runs_and_a_rerun_submits_nothing(tmp_path):
    project = gated_project(tmp_path / "on a cluster")
    with project.start("scores", *PROFILE) as run:
        wait_until((project.folder / "arrived").exists, run)
        wait_until(project.cell_times, run)
        finished = project.cell_times()
        subprocess.run(["scancel", jobs(project)[-1][0]], check=True)
        wait_until(lambda: len(jobs(project)) == 2, run)
        (project.folder / "open").touch()
        printed = run.stdout.read()
        assert run.wait() == 0, printed

    first, second = jobs(project)
    assert (first[1], second[1]) == ("CANCELLED", "COMPLETED")
    assert int(second[2].rstrip("M")) == 2 * int(first[2].rstrip("M"))
    assert int(second[3].split(":")[0]) == 2 * int(first[3].split(":")[0])
    batch, _ = load_plan(project.folder / "my.yaml").batches.values()
    assert int(first[2].rstrip("M")) == megabytes(batch.cells, 2)
    assert finished.items() <= project.cell_times().items()

    local = gated_project(tmp_path / "here")
    (local.folder / "open").touch()
    local.run("scores")
    assert project.scores() == local.scores()

    assert "Nothing to be done" in project.run("scores", *PROFILE)
    assert len(jobs(project)) == 2


@on_cluster
def test_a_job_asks_for_what_the_checked_cohort_needs(tmp_path):
    project = own_project(tmp_path)
    frame = pd.DataFrame({"centre": [f"c{at % 900}" for at in range(9000)], "age": np.arange(9000) % 67})
    frame.assign(died=np.random.default_rng(0).integers(0, 2, 9000)).to_csv(tmp_path / "own.csv", index=False)
    project.config["datasets"]["own"] |= {"nominal": ["centre"], "keep": ["centre"]}
    project.config["studies"]["main"]["validation"]["nested"] = False
    project.command()
    unchecked, _ = load_plan(tmp_path / "my.yaml").batches.values()
    rough = megabytes(unchecked.cells, 2)
    project.run("scores", *PROFILE)
    assert int(jobs(project)[0][2].rstrip("M")) > rough + 250


def test_the_plugin_keeps_to_the_profiles_pace_so_that_slurm_forgets_no_job_unseen():
    import snakemake_executor_plugin_slurm as plugin

    poll_steadily()
    executor = object.__new__(plugin.Executor)
    executor.workflow = SimpleNamespace(
        remote_execution_settings=SimpleNamespace(seconds_between_status_checks=10)
    )
    executor.next_seconds_between_status_checks = 180
    assert executor.next_seconds_between_status_checks == 10
    assert "self.next_seconds_between_status_checks" in inspect.getsource(plugin.Executor.check_active_jobs)

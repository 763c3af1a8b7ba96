"""The Slurm profile, on the one-node cluster that .ci/with-slurm starts."""

import os
import subprocess

import pytest

from tests.support import ROOT
from tests.workflow.gated import gated_project, wait_until

pytestmark = pytest.mark.skipif(
    not os.environ.get("COHORTBENCH_TEST_SLURM"),
    reason="needs a test cluster, and never submits to a real one: run `.ci/with-slurm make test` as root",
)
PROFILE = [
    *("--profile", str(ROOT / "profiles" / "slurm")),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
]


def jobs():
    """(id, state, memory, time limit) of every job, oldest first."""
    listing = subprocess.check_output(["squeue", "-h", "-tall", "-Si", "-o%i %T %m %l"], text=True)
    return [line.split() for line in listing.splitlines()]


def test_a_cancelled_job_is_retried_with_more_scores_equal_a_local_runs_and_a_rerun_submits_nothing(tmp_path):
    project, earlier = gated_project(tmp_path / "on a cluster"), len(jobs())
    with project.start("scores", *PROFILE) as run:
        wait_until((project.folder / "arrived").exists, run)
        wait_until(project.cell_times, run)
        finished = project.cell_times()
        subprocess.run(["scancel", jobs()[-1][0]], check=True)
        wait_until(lambda: len(jobs()) == earlier + 2, run)
        (project.folder / "open").touch()
        printed = run.stdout.read()
        assert run.wait() == 0, printed

    first, second = jobs()[earlier:]
    assert (first[1], second[1]) == ("CANCELLED", "COMPLETED")
    assert int(second[2].rstrip("M")) == 2 * int(first[2].rstrip("M"))
    assert int(second[3].split(":")[0]) == 2 * int(first[3].split(":")[0])
    assert finished.items() <= project.cell_times().items()

    local = gated_project(tmp_path / "here")
    (local.folder / "open").touch()
    local.run("scores")
    assert project.scores() == local.scores()

    assert "Nothing to be done" in project.run("scores", *PROFILE)
    assert len(jobs()) == earlier + 2

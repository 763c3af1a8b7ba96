"""The commands, from a wheel unpacked outside the checkout. .ci/installs tries real installs."""

import os
import subprocess
import sys
import zipfile

import pytest

from cohortbench.commands.run import snakemake_arguments
from cohortbench.home import HOME
from tests.runs import write_cohort
from tests.support import ROOT


def test_from_a_file_to_a_report_in_two_commands_and_the_bundled_configs_plan(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    site, work = tmp_path / "site packages", tmp_path / "my work"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    work.mkdir()

    def cohortbench(*arguments, succeeds=True):
        command, environment = [sys.executable, "-m", "cohortbench", *arguments], {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=work, env=os.environ | environment, text=True, capture_output=True)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout if succeeds else done.stderr

    write_cohort(work / "my patients.csv")
    assert "'died'" in cohortbench("init", "my patients.csv", "--outcome", "dead", succeeds=False)
    starter = cohortbench("init", "my patients.csv", "--outcome", "died")
    (work / "my.yaml").write_text(starter)
    assert "No problems found" in cohortbench("check", "my.yaml")

    # The starter's own grid would compile the forest for this copy of the package.
    small = "studies: {main: {datasets: [my_patients, hepatitis], classifiers: [logistic, gaussian_nb]}}"
    (work / "my.yaml").write_text(starter[: starter.index("studies:")] + small)
    cohortbench("run", "my.yaml", "--cores", "8")
    assert "logistic" in (work / "results" / "main" / "report.html").read_text()

    assert "download" not in cohortbench("run", "--dry-run")
    assert "download" in cohortbench("run", "papers.yaml", "--dry-run")
    assert not list(site.rglob("results"))


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("", "--cores all"),
        ("my.yaml --cores 8 scores", "--cores 8 scores | --configfile my.yaml"),
        ("-c4 my.yaml -n", "-c4 -n | --configfile my.yaml"),
        ("scores --configfile my.yaml", "scores --configfile my.yaml | --cores all"),
        ("--profile profiles/slurm", f"--profile {HOME / 'profiles/slurm'} |"),
    ],
)
def test_run_hands_its_arguments_to_snakemake(tmp_path, monkeypatch, given, passed):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.yaml").write_text("studies: {}")
    arguments = " ".join(snakemake_arguments(given.split()))
    arguments = arguments.replace(f" --workflow-profile {HOME / 'profiles/default'}", "")
    assert arguments.replace(f"--snakefile {HOME / 'Snakefile'}", "|").removeprefix("| ") == passed

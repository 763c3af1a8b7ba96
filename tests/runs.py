"""Running studies in tests: in this process, or through the real Snakemake."""

import csv
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import yaml

from cohortbench.analysis.results import read_study
from cohortbench.cohorts.load import load
from cohortbench.cohorts.snapshot import write_snapshot
from cohortbench.engine.batch import compute_cells
from cohortbench.plan.plan import make_plan
from tests.support import ROOT


def write_cohort(path, rows=120, columns=6, signal=1.5, seed=0):
    """A CSV with numbers x0, x1, ... of which the first two predict the 0/1 outcome `died`."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)).round(3)
    y = random.random(rows) < 1 / (1 + np.exp(1 - signal * x[:, :2].sum(axis=1)))
    lines = [[*(f"x{at}" for at in range(columns)), "died"]]
    lines += [[*row, int(event)] for row, event in zip(x.tolist(), y, strict=True)]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return x, y.astype(int)


def compute(config, folder, workers=1):
    """Compute every cell of a config without Snakemake. Returns its plan."""
    plan = make_plan(config, folder)
    for cohort_spec in plan.cohort_specs:
        write_snapshot(cohort_spec, load(cohort_spec))
    for batch in plan.batches.values():
        list(compute_cells(batch.cells, workers, plan.config.time_limit))
    return plan


def study_results(folder, datasets_section=None, **study):
    """(plan, StudyResults) of a config with the one study "main"."""
    plan = compute({"datasets": datasets_section or {}, "studies": {"main": study}}, folder)
    return plan, read_study(plan.studies["main"])


def own_project(folder, **study):
    """A project with one small study of `write_cohort`'s patients."""
    folder.mkdir(exist_ok=True)
    write_cohort(folder / "own.csv")
    study = {"datasets": ["own"], "validation": {"folds": 3, "repeats": 1}} | study
    return Project(
        folder, {"datasets": {"own": {"path": "own.csv", "outcome": "died"}}, "studies": {"main": study}}
    )


class Project:
    """A user's folder with a config, run by the real Snakemake."""

    def __init__(self, folder, config, source=None):
        self.folder, self.config, self.results = folder, config, folder / "results"
        self.home = source or ROOT
        self.environment = os.environ | {"PYTHONPATH": str(self.home / "src")}

    def command(self, *arguments, cores=2):
        (self.folder / "my.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        snakemake = [
            sys.executable,
            "-m",
            "snakemake",
            *arguments,
            "--snakefile",
            str(self.home / "Snakefile"),
        ]
        return [*snakemake, "--configfile", "my.yaml", "--cores", str(cores)]

    @contextmanager
    def start(self, *arguments, cores=2, **options):
        """A run in a process group of its own, which does not outlive the block."""
        with subprocess.Popen(
            self.command(*arguments, cores=cores),
            cwd=self.folder,
            env=self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *arguments, succeeds=True, **options):
        """Returns all that the run printed."""
        with self.start(*arguments, **options) as process:
            printed = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, printed
        return printed

    def cli(self, *arguments, succeeds=True, **options):
        """Run a command of `cohortbench` in the folder, and return all that it printed."""
        self.command()
        done = subprocess.run(
            [sys.executable, "-m", "cohortbench", *arguments],
            cwd=self.folder,
            env=self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )
        assert (done.returncode == 0) == succeeds and "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def contents(self, below=""):
        files = (path for path in (self.folder / below).rglob("*") if path.is_file())
        return {
            path.relative_to(self.folder).as_posix(): path.read_bytes()
            for path in files
            if ".snakemake" not in path.parts
        }

    def computed(self, *arguments, **options):
        """Run to scores.csv, and return the score files that the run wrote, as records."""
        before = self.cell_times()
        self.run("scores", *arguments, **options)
        return [
            json.loads(path.read_text())
            for path, time in self.cell_times().items()
            if before.get(path) != time
        ]

    def cell_times(self):
        return {path: path.stat().st_mtime_ns for path in self.results.glob("cells/**/*.json")}

    def scores(self, study="main"):
        """The rows of scores.csv, without the CPU time."""
        with (self.results / study / "scores.csv").open() as stream:
            return [row | {"cpu_seconds": None} for row in csv.DictReader(stream)]

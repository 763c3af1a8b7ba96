"""Time and memory of whole runs.

Run: python benchmarks/workflow.py [grid] [default] [papers] [many] [cores] [gusto] [help]
"""

import heapq
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import yaml
from race import config as race_config
from race import small_cohort
from tabulate import tabulate
from timing import RATIOS, machine, snakemake, timed

from cohortbench.engine.queues import Queues, Task
from cohortbench.home import HOME
from cohortbench.plan.plan import DEFAULT_CONFIG, Plan, make_plan

Lines = Iterator[tuple[str, str]]
START_SECONDS = 2.5  # of a job


def default_grid() -> dict:
    return {"studies": {"comparison": yaml.safe_load(DEFAULT_CONFIG.read_text())["studies"]["comparison"]}}


def grid(folder: Path) -> Lines:
    config = default_grid()
    plan = make_plan(config, folder)
    run = snakemake(folder, config, memory=True)
    cells = len(plan.studies["comparison"].cells)
    yield f"{cells} nested cells on Cleveland and Hepatitis, with the report", f"{run.seconds:.0f} s"
    yield "  its largest job", f"{run.megabytes:.0f} MB"
    yield "  a rerun with nothing to do", f"{snakemake(folder, config).seconds:.1f} s"
    for cores in (8, 64):
        busy, elapsed = simulated(plan, cores)
        whole = busy / (elapsed + START_SECONDS * len(plan.batches))
        yield f"  simulated use of {cores} cores", f"{busy / elapsed:.0%}; {whole:.0%} with start-up"


def simulated(plan: Plan, cores: int) -> tuple[float, float]:
    """Busy seconds per core and seconds elapsed, replaying the engine's queues with the recorded times.

    A cell's time counts its shared stages, so a family of cells is given its costliest cell's time.
    """
    busy = elapsed = 0.0
    for batch in plan.batches.values():
        tasks, seconds = [], []
        for _, members in groupby(batch.cells, lambda cell: (cell.selection_key, cell.classifier)):
            records = [json.loads((plan.results / cell.file).read_text()) for cell in members]
            by = records[0]["protocol"]["validation"]
            outer = by["folds"] * by["repeats"]
            trainings = outer + by["nested"] * outer * (by["folds"] - 1) // 2
            tasks += [Task((len(seconds),), training) for training in range(trainings)]
            seconds.append(max(record["cpu_seconds"] or 0 for record in records) / outer)
        queues, clocks, end = Queues(tasks, cores), [(0.0, worker) for worker in range(cores)], 0.0
        while task := queues.take(clocks[0][1], idle=True):
            now, worker = clocks[0]
            heapq.heapreplace(clocks, (done := now + seconds[task.cells[0]], worker))
            busy, end = busy + done - now, max(end, done)
        elapsed += end
    return busy / cores, elapsed


def default(folder: Path) -> Lines:
    run = snakemake(folder, None, cores=8, memory=True)
    yield "The default run", f"{run.seconds:.0f} s, largest job {run.megabytes:.0f} MB"


def papers(folder: Path) -> Lines:
    run = snakemake(folder, yaml.safe_load((HOME / "papers.yaml").read_text()), cores=8, memory=True)
    yield "papers.yaml", f"{run.seconds / 60:.0f} min, largest job {run.megabytes:.0f} MB"


def many(folder: Path) -> Lines:
    def config(selectors: int, *added: str) -> dict:
        study = {
            "datasets": ["cleveland"],
            "selectors": [{"chi2": {"k": list(range(1, selectors + 1))}}],
            "classifiers": [{"logistic": {"c": [1.1**power for power in range(-50, 50)]}}, *added],
            "resampling": [
                "none",
                "rose",
                "smote",
                "oversample",
                "undersample",
                {"threshold": {"ratio": RATIOS}},
            ],
            "validation": {"folds": 5, "repeats": 1},
        }
        return {"studies": {"many": study}}

    snakemake(folder, config(2), "scores")
    yield "Analysis and report of 2,000 cells", f"{snakemake(folder, config(2)).seconds:.1f} s"
    shutil.rmtree(folder / "results")
    yield "10,000 nested logistic cells, with the report", f"{snakemake(folder, config(10)).seconds:.0f} s"
    yield "  a rerun with nothing to do", f"{snakemake(folder, config(10)).seconds:.1f} s"
    added = snakemake(folder, config(10, "knn"), "scores")
    yield "  adding a classifier (100 cells), to scores.csv", f"{added.seconds:.1f} s"


def cores(folder: Path) -> Lines:
    small_cohort().to_csv(folder / "cohort.csv", index=False)
    seconds = []
    for count in (1, 2):
        shutil.rmtree(folder / "results", ignore_errors=True)
        seconds.append(
            snakemake(folder, race_config(8, 2, RATIOS, nested=True), "scores", cores=count).seconds
        )
    yield "Two cores against one, on the small race with nested selection", f"{seconds[0] / seconds[1]:.2f}x"


def gusto(folder: Path) -> Lines:
    study = {
        "datasets": ["gusto"],
        "selectors": ["none", {"chi2": {"k": 8}}],
        "classifiers": ["logistic", "random_forest", "xgboost"],
        "resampling": ["none", "rose"],
        "validation": {"folds": 5, "repeats": 1, "nested": False},
    }
    run = snakemake(folder, {"studies": {"gusto": study}}, memory=True)
    yield (
        "12 cells on GUSTO-I, with 500-tree forests",
        f"{run.seconds:.0f} s, largest job {run.megabytes:.0f} MB",
    )


def help_(folder: Path) -> Lines:
    command = [str(Path(sys.executable).with_name("cohortbench")), "--help"]
    yield "cohortbench --help", f"{min(timed(command, folder).seconds for _ in range(3)):.2f} s"


if __name__ == "__main__":
    parts = {part.__name__.rstrip("_"): part for part in (grid, default, papers, many, cores, gusto, help_)}
    rows = []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            rows += parts[name](Path(folder))
    print(machine(), tabulate(rows, ["What", "Result"], "pipe"), sep="\n\n")

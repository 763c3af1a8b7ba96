"""What a job asks a cluster for, against what it uses, on cohorts of awkward shapes.

Run: python benchmarks/resources.py [tall] [wide] [levels] [sites] [parquet] [subset] [default]

Exits non-zero if a peak exceeds its request, if a request is over three times the peak beyond the fixed base,
or if the estimate of CPU time is off by more than three times.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate
from timing import machine, snakemake
from workflow import default_grid

from cohortbench.plan import costs
from cohortbench.plan.plan import load_plan

WORKERS = 2
BASE = costs.JOB_MEGABYTES + WORKERS * (costs.WORKER_MEGABYTES + 2 * costs.SHELF / 1e6)
ONCE = {"folds": 5, "repeats": 1, "nested": False}
GRID = {
    "selectors": ["none", {"chi2": {"k": 8}}],
    "classifiers": ["logistic", {"random_forest": {"trees": 100}}, "xgboost"],
    "resampling": ["none", "oversample"],
    "validation": ONCE,
}
# Rows, columns, the levels of one more column, the file, and how the study differs from GRID.
SHAPES = {
    "tall": (200_000, 20, 0, "csv", {}),
    "wide": (200, 20_000, 0, "csv", {}),
    "levels": (50_000, 10, 900, "csv", {}),
    "sites": (30_000, 20, 150, "csv", {"classifiers": ["logistic"], "validation": {"site": "centre"}}),
    "parquet": (400_000, 100, 0, "parquet", {"classifiers": ["logistic", "gaussian_nb"]}),
    "subset": (300_000, 30, 100, "csv", {"validation": {"rows": {"column": "centre", "develop": "c1"}}}),
}


def patients(rows: int, columns: int, levels: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)).round(2)
    x[:, columns // 2 :] = x[:, columns // 2 :] > 0.5
    died = random.random(rows) < 1 / (1 + np.exp(2 - 0.5 * x[:, :3].sum(axis=1)))
    x[random.random(x.shape) < 0.02] = np.nan
    frame = pd.DataFrame(x).add_prefix("x").assign(died=died * 1)
    return (
        frame.assign(centre=np.char.add("c", random.integers(0, levels, rows).astype(str)))
        if levels
        else frame
    )


def config_of(name: str, folder: Path) -> dict:
    if name == "default":
        return default_grid()
    rows, columns, levels, kind, changes = SHAPES[name]
    getattr(patients(rows, columns, levels), f"to_{kind}")(folder / f"own.{kind}", index=False)
    dataset = {"path": f"own.{kind}", "outcome": "died"} | ({"nominal": ["centre"]} if levels else {})
    return {"datasets": {"own": dataset}, "studies": {"main": {"datasets": ["own"]} | GRID | changes}}


def measured(name: str, folder: Path) -> list:
    config = config_of(name, folder)
    snakemake(folder, config, "scores", "--until", "check")
    start = _cpu_of_children()
    run = snakemake(folder, config, "scores", cores=WORKERS, memory=True)
    used = _cpu_of_children() - start
    batches = load_plan(folder / "config.yaml").batches.values()
    asked = max(costs.megabytes(batch.cells, WORKERS) for batch in batches)
    expected = sum(3 + costs.seconds(batch.cells) for batch in batches)
    sound = run.megabytes <= asked <= BASE + 3 * run.megabytes and 1 / 3 <= expected / used <= 3
    return [name, run.megabytes, asked, (asked - BASE) / run.megabytes, used, expected / used, sound]


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    results = []
    for shape in sys.argv[1:] or [*SHAPES, "default"]:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(measured(shape, Path(scratch)))
    headers = ["cohort", "peak MB", "request MB", "beyond base / peak", "CPU s", "estimate / CPU", "sound"]
    formats = ["", ".0f", ".0f", ".2f", ".0f", ".2f", ""]
    print(
        f"{machine()}; base {BASE:.0f} MB", tabulate(results, headers, "pipe", floatfmt=formats), sep="\n\n"
    )
    sys.exit(not all(row[-1] for row in results))

"""What the recommended models cost: python benchmarks/model_speed.py [FOLDER].

The folder is that of `suite.py`. `draw` needs MI complications.
"""

# ruff: noqa: E402 - threads are limited before NumPy is imported
import multiprocessing
import resource
import sys
import tempfile
from pathlib import Path

from cohortbench.cores import use_one_thread

use_one_thread()

import numpy as np
import pandas as pd
import yaml
from tabulate import tabulate
from timing import as_frame, catalogue_cohort, cpu_seconds, machine, snakemake

import cohortbench
from cohortbench.commands.init import starter_config


def blend(suite: Path) -> list:
    """Through the estimator, on one half of each cohort."""
    times = []
    for file in sorted(suite.glob("*.csv")):
        frame = pd.read_csv(file)
        frame = frame[frame.pop("half") == 0]
        x, y = frame.drop(columns="event"), frame.event
        times.append(cpu_seconds(lambda x=x, y=y: cohortbench.classifier("blend").fit(x, y)))
    return ["`blend` on half a cohort, mean", f"{np.mean(times):.2f} CPU s; at most {max(times):.2f}"]


def draw() -> list:
    times = {}
    for impute in ("median", "draw"):
        with tempfile.TemporaryDirectory() as scratch:
            as_frame(catalogue_cohort("mi_complications")).to_csv(
                file := Path(scratch) / "mi.csv", index=False
            )
            config = yaml.safe_load(starter_config(file, "event").text)
            config["studies"]["main"]["impute"] = impute
            times[impute] = snakemake(file.parent, config).seconds
    return [
        "`draw` over `median`, on MI complications",
        f"{times['draw'] / times['median']:.2f} ({times['draw']:.0f} s)",
    ]


def additive(rows: int, columns: int) -> list:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    y = random.random(rows) < 1 / (1 + np.exp(1 - x[:, :5].sum(axis=1)))
    seconds = cpu_seconds(lambda: cohortbench.classifier("additive").fit(x, y))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return [f"`additive` on {rows:,} x {columns:,}", f"{seconds:.1f} CPU s, {gigabytes:.2f} GB"]


if __name__ == "__main__":
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:  # each in a process of its own, for its peak
        table = pool.starmap(additive, [(200, 20_000), (500_000, 50)], chunksize=1)
    table += [draw(), *(blend(Path(each)) for each in sys.argv[1:])]
    print(machine(), tabulate(table, ["What", "Result"], "pipe"), sep="\n\n")

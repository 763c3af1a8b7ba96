"""Start-up, and how time and memory grow, as ratios from one run.

Run: python benchmarks/scaling.py [start] [first] [levels] [sites] [rows]

The cohorts are simulated. Except for `start`, each is a whole run of `init`'s config with the report.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from tabulate import tabulate
from timing import Timed, machine, snakemake, timed

Lines = Iterator[tuple[str, float, float, str]]  # what, the result, its limit, and the figures behind it


def patients(rows: int, levels: int = 5) -> pd.DataFrame:
    """Twelve measurements, some with blanks, six signs and a ward; an outcome, and censored follow-up."""
    random = np.random.default_rng(rows)
    x, signs, ward = (
        random.normal(size=(rows, 12)),
        random.random((rows, 6)) < 0.3,
        random.integers(levels, size=rows),
    )
    risk = (
        x[:, :4] @ [0.7, 0.5, 0.4, 0.3]
        + 0.3 * x[:, 4] ** 2
        + signs[:, 0]
        + random.normal(0, 0.3, levels)[ward]
    )
    x[:, 9:][random.random((rows, 3)) < 0.1] = np.nan
    event, lost = random.exponential(400 / np.exp(risk)), random.uniform(10, 200, rows)
    return pd.concat(
        [pd.DataFrame(x.round(2)).add_prefix("x"), pd.DataFrame(signs * 1).add_prefix("sign")], axis=1
    ).assign(
        ward=[f"ward {each}" for each in ward],
        months=np.minimum(event, lost).round(1) + 0.1,
        status=(event < lost) * 1,
        died=(random.random(rows) < 1 / (1 + np.exp(2.3 - risk))) * 1,
    )


def whole_run(folder: Path, frame: pd.DataFrame, censored: bool = False, **study: object) -> Timed:
    shutil.rmtree(folder / "results", ignore_errors=True)
    frame.drop(columns=["died"] if censored else ["months", "status"]).to_csv(
        folder / "made.csv", index=False
    )
    outcome = ["status", "--time", "months", "--horizon", "60"] if censored else ["died"]
    command = [sys.executable, "-m", "cohortbench", "init", "made.csv", "--outcome", *outcome]
    config = yaml.safe_load(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    config["datasets"]["made"] |= {"drop": [], "nominal": ["ward"]}  # `init` takes many levels for free text
    config["studies"]["main"] |= study
    return snakemake(folder, config, memory=True)


def start(folder: Path) -> Lines:
    (folder / "Snakefile").write_text('rule one:\n    output: "one.txt"\n    shell: "touch {output}"\n')
    patients(300).drop(columns=["months", "status"]).to_csv(folder / "made.csv", index=False)
    config = {
        "datasets": {"made": {"path": "made.csv", "outcome": "died"}},
        "studies": {"main": {"datasets": "made"}},
    }
    times = []
    for _ in range(5):
        shutil.rmtree(folder / "results", ignore_errors=True)
        bare = timed([sys.executable, "-m", "snakemake", "-c", "2", "--forceall"], folder).seconds
        times.append((snakemake(folder, config, "scores").seconds, bare))
    ours, bare = np.median(times, axis=0)
    yield (
        "One cell to scores.csv, over a one-rule workflow",
        ours / bare,
        2.5,
        f"{ours:.2f} s and {bare:.2f} s",
    )


def first(folder: Path) -> Lines:
    """With empty caches for Numba's kernels and matplotlib's fonts. pip has compiled the Python files."""
    caches = {name: str(folder / name) for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME")}
    before = dict(os.environ)
    os.environ.update(caches)
    cold, warm = (whole_run(folder, patients(1000)).seconds for _ in range(2))
    os.environ.clear()
    os.environ.update(before)
    yield "Seconds that the first run adds", cold - warm, 5, f"{cold:.1f} s and {warm:.1f} s"


def levels(folder: Path) -> Lines:
    few, many = (whole_run(folder, patients(200_000, count)) for count in (10, 900))
    yield (
        "900 levels over 10, in 200,000 rows",
        many.seconds / few.seconds,
        5,
        f"{many.seconds:.0f} s and {few.seconds:.0f} s",
    )
    yield (
        "GB of the largest job with 900 levels",
        many.megabytes / 1000,
        1,
        f"{few.megabytes / 1000:.2f} with 10",
    )


def sites(folder: Path) -> Lines:
    few, many = (whole_run(folder, patients(6000, count), validation={"site": "ward"}) for count in (6, 24))
    yield (
        "24 sites over 6, in 6,000 rows",
        many.seconds / few.seconds,
        4,
        f"{many.seconds:.0f} s and {few.seconds:.0f} s",
    )


def rows(folder: Path) -> Lines:
    for censored, kind in enumerate(("binary", "censored")):
        few, many = (whole_run(folder, patients(count), bool(censored)) for count in (5000, 50_000))
        what = f"50,000 rows over 5,000, {kind}"
        yield f"{what}: time", many.seconds / few.seconds, 12, f"{many.seconds:.0f} s and {few.seconds:.0f} s"
        yield (
            f"{what}: memory",
            many.megabytes / few.megabytes,
            12,
            f"{many.megabytes:.0f} MB and {few.megabytes:.0f} MB",
        )


if __name__ == "__main__":
    parts, table = {part.__name__: part for part in (start, first, levels, sites, rows)}, []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            table += [(*line, line[1] <= line[2]) for line in parts[name](Path(folder))]
    print(
        machine(),
        tabulate(table, ["What", "Result", "Limit", "From", "Met"], "pipe", floatfmt=".2f"),
        sep="\n\n",
    )
    sys.exit(not all(line[-1] for line in table))

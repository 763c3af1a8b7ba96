"""Commands that follow a run, on 3,000 patients, against their target: python benchmarks/exporting.py."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate
from timing import machine, snakemake, timed

TARGET, REPEATS = 10.0, 3
COMMANDS = {
    "export": ["export", "config.yaml", "-o", "paper"],
    "validate": ["validate", "my.model", "theirs.csv", "-o", "validated", "--update", "slope"],
}
OURS = {
    "path": "ours.csv",
    "outcome": "died",
    "time": "months",
    "horizon": 60,
    "subgroups": ["sex"],
    "scores": {"score": {"formula": "x0 + x1"}},
}
STUDY = {
    "datasets": ["ours"],
    "selectors": ["none", {"chi2": {"k": 4}}],
    "classifiers": ["logistic", "elastic_net"],
    "resampling": ["none", "oversample"],
    "validation": {"external": ["theirs"]},
    "added_value": ["x2"],
}


def patients(rows: int, seed: int) -> pd.DataFrame:
    """Censored follow-up, with twelve predictors of which four matter."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 11)).round(2)
    event = random.exponential(150 / np.exp(x[:, :4] @ [0.6, 0.5, 0.4, 0.3]))
    loss = random.uniform(10, 200, rows)
    return pd.DataFrame(x, columns=[f"x{at}" for at in range(11)]).assign(
        sex=random.choice(["female", "male"], rows),
        months=np.minimum(event, loss).round(1) + 0.1,
        died=(event < loss).astype(int),
    )


def seconds(folder: Path, arguments: list[str]) -> tuple[float, float]:
    """Wall time, and CPU time, which a busy machine changes less."""
    before = os.times()
    wall = timed([sys.executable, "-m", "cohortbench", *arguments], folder).seconds
    after = os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, cohort in enumerate(("ours", "theirs")):
            patients(3000, seed).to_csv(folder / f"{cohort}.csv", index=False)
        datasets = {"ours": OURS, "theirs": {"path": "theirs.csv", "outcome": "died"}}
        snakemake(folder, {"datasets": datasets, "studies": {"main": STUDY}})
        seconds(folder, ["fit", "config.yaml", "-o", "my.model"])
        for command, arguments in COMMANDS.items():
            times = [seconds(folder, arguments) for _ in range(REPEATS)]
            wall, cpu = map(statistics.median, zip(*times, strict=True))
            rows.append([command, wall, cpu, TARGET, "met" if wall < TARGET else "missed"])
    headings = ["Command", "Seconds", "CPU seconds", "Target", ""]
    print(machine(), tabulate(rows, headings, "pipe", floatfmt=".1f"), sep="\n\n")

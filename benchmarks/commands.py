"""Wall time of each command on four cohorts: python benchmarks/commands.py."""

import sys
import tempfile
from pathlib import Path

import yaml
from tabulate import tabulate
from timing import as_frame, four_cohorts, machine, timed

from cohortbench.commands.init import starter_config


def seconds(folder: Path, *arguments: str) -> float:
    return timed([sys.executable, "-m", "cohortbench", *arguments], folder).seconds


def commands(folder: Path) -> dict[str, float]:
    times = {"init": seconds(folder, "init", "cohort.csv", "--outcome", "event")}
    config = yaml.safe_load(starter_config(folder / "cohort.csv", "event").text)
    study = {"selectors": ["none", "chi2"], "classifiers": ["logistic"], "resampling": ["none", "rose"]}
    config["studies"] = {"main": study | {"datasets": list(config["datasets"])}}
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    return times | {
        "check": seconds(folder, "check", "my.yaml"),
        "run scores (4 cells)": seconds(folder, "run", "my.yaml", "scores"),
        "run (the report)": seconds(folder, "run", "my.yaml"),
        "fit": seconds(folder, "fit", "my.yaml", "-o", "my.model"),
        "predict": seconds(folder, "predict", "my.model", "cohort.csv", "-o", "risks.csv"),
    }


if __name__ == "__main__":
    rows = []
    for name, cohort in four_cohorts().items():
        with tempfile.TemporaryDirectory() as folder:
            as_frame(cohort).to_csv(Path(folder) / "cohort.csv", index=False)
            rows.append({"seconds": name} | commands(Path(folder)))
    print(machine(), tabulate(rows, "keys", "pipe", floatfmt=".1f"), sep="\n\n")

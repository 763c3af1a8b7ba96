"""The model that a user takes away, on real cohorts: `init`, `run`, `fit` and `predict`, with nothing edited.

Run: python benchmarks/suite.py FOLDER [PYTHON]

Each CSV file in the folder has a 0/1 `event` and a `half`. A model is developed on each half and predicts the
other. Skill is 1 - log loss / the log loss of the event rate. A `peers.tsv` there is printed beside the
results. Given the Python of an environment with PyCaret, it also times that, on the first half of each.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from timing import machine, timed

from cohortbench.cohorts.apply import patients_of
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.readers import read_records
from cohortbench.config.datasets import Reading
from cohortbench.models.model_file import read_model


def cohortbench(folder: Path, *arguments: str) -> bytes:
    done = subprocess.run([sys.executable, "-m", "cohortbench", *arguments], cwd=folder, capture_output=True)
    return sys.exit(done.stderr.decode()) if done.returncode else done.stdout


def developed(development: pd.DataFrame, new: pd.DataFrame, folder: Path) -> tuple:
    """New patients' risks, the model's name, the seconds from file to saved model, and their points."""
    development.to_csv(folder / "patients.csv", index=False)
    new.drop(columns="event").to_csv(folder / "new.csv", index=False)
    start = time.perf_counter()
    (folder / "my.yaml").write_bytes(cohortbench(folder, "init", "patients.csv", "--outcome", "event"))
    cohortbench(folder, "run", "my.yaml")
    cohortbench(folder, "fit", "my.yaml", "-o", "my.model")
    seconds = time.perf_counter() - start
    cohortbench(folder, "predict", "my.model", "new.csv", "-o", "risks.csv")
    name = json.loads((folder / "results/main/summary.json").read_text())["patients"]["model"]["name"]
    risks = pd.read_csv(folder / "risks.csv").risk.fillna(development.event.mean()).to_numpy()
    return risks, name, seconds, chart_totals(folder)


def chart_totals(folder: Path) -> np.ndarray:
    """The new patients' points. Without a chart they all have none."""
    saved = read_model(folder / "my.model")
    records = read_records((folder / "new.csv").read_bytes(), "new.csv", Reading(), saved.names)
    x = patients_of(records, saved.columns, saved.reading, Findings(""), saved.names, "{}").x
    return (
        chart.totals(x, saved.names).clip(*chart.usual) if (chart := saved.about.points) else np.zeros(len(x))
    )


def pycaret_seconds(development: pd.DataFrame, python: str) -> float:
    """With one thread in each of its two workers, without which LightGBM makes it several times as slow."""
    with tempfile.TemporaryDirectory() as folder:
        development.to_csv(Path(folder) / "patients.csv", index=False)
        script = str(Path(__file__).with_name("rival_pycaret.py").absolute())
        return timed(
            ["env", "OMP_NUM_THREADS=1", "OMP_THREAD_LIMIT=1", python, script, "patients.csv"], Path(folder)
        ).seconds


def measured(file: Path) -> dict:
    frame = pd.read_csv(file)
    half, risks, aucs, names, times = frame.pop("half"), np.empty(len(frame)), [], [], []
    losses = []
    for each in sorted(set(half)):
        with tempfile.TemporaryDirectory() as folder:
            risks[half == each], name, seconds, points = developed(
                frame[half != each], frame[half == each], Path(folder)
            )
        aucs.append(roc_auc_score(frame.event[half == each], risks[half == each]))
        losses.append(aucs[-1] - roc_auc_score(frame.event[half == each], points))
        names.append(name)
        times.append(seconds)
    skill = 1 - log_loss(frame.event, risks) / log_loss(frame.event, np.full(len(frame), frame.event.mean()))
    return {
        "cohort": file.stem,
        "auc": np.mean(aucs),
        "skill": skill,
        "chart loses": np.mean(losses),
        "seconds": np.mean(times),
        "models": ", ".join(names),
    } | ({"PyCaret seconds": pycaret_seconds(frame[half != half.min()], sys.argv[2])} if sys.argv[2:] else {})


if __name__ == "__main__":
    suite = Path(sys.argv[1])
    table = pd.DataFrame(map(measured, sorted(suite.glob("*.csv")))).set_index("cohort")
    if (suite / "peers.tsv").exists():
        peers = pd.read_csv(suite / "peers.tsv", sep="\t").pivot(index="cohort", columns="who")
        for who, measure in (("autogluon", "auc"), ("autogluon", "skill"), ("lr", "skill")):
            table[f"{who} {measure}"] = peers[measure, who]
    table.loc["mean"] = table.mean(numeric_only=True)
    print(machine(), table.fillna("").to_markdown(floatfmt=".4f"), sep="\n\n")

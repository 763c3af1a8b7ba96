"""Time and memory of `explain`, and of `predict` on 1,000,000 × 30: python benchmarks/explaining.py."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from tabulate import tabulate
from timing import machine

from cohortbench.commands.fit import fit_and_save
from cohortbench.cores import use_one_thread
from cohortbench.plan.plan import make_plan

ROWS, BLANKS = 1_000_000, 0.02  # of all cells, which leaves a blank in 45% of rows
# A child's peak memory starts at its parent's, so it is read from the child's own address space.
PEAK = "print(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"
EXPLAIN = (
    "from cohortbench.commands.explain import explain_model as f; f(Path('my.model'), Path('explained'))"
)
PREDICT = (
    "from cohortbench.commands.predict import predict_file as f; "
    "f(Path('my.model'), Path('{}.csv'), Path('risks.csv'), reasons={})"
)
TASKS = {
    "explain": EXPLAIN,
    "predict, 1,000,000 rows": PREDICT.format("all", False),
    "predict --reasons, 10,000 rows": PREDICT.format("some", True),
}


def patients(rows: int, seed: int) -> pd.DataFrame:
    """Twenty correlated measurements, seven flags and three columns of words, and an outcome."""
    random = np.random.default_rng(seed)
    z = 0.5 * random.normal(size=(rows, 1)) + random.normal(size=(rows, 30))
    words = np.array(["low", "middle", "high"], dtype=object)
    columns = [*(50 + 8 * z[:, :20].T).round(1), *(z[:, 20:27].T > 0.5) * 1.0]
    columns += [words[np.digitize(each, [-0.5, 0.5])] for each in z[:, 27:].T]
    frame = pd.DataFrame({f"x{at}": each for at, each in enumerate(columns)})
    log_odds = z[:, ::4].sum(axis=1) / 3 + z[:, 0] * z[:, 1] / 2 + np.abs(z[:, 2]) - 3
    died = (random.logistic(size=rows) < log_odds).astype(int)
    return frame.mask(random.random(frame.shape) < BLANKS).assign(died=died)


def measured(code: str, folder: Path) -> dict[str, float]:
    """In a new process, imports included."""
    command = [sys.executable, "-c", f"from pathlib import Path; {code}; {PEAK}"]
    before, start = os.times(), time.perf_counter()
    peak = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return {"CPU s": cpu, "wall s": wall, "GB": int(peak) * 1024 / 1e9}


def main(folder: Path) -> None:
    for name, rows, seed in (("development", 3000, 0), ("some", 10_000, 1), ("all", ROWS, 2)):
        pyarrow.csv.write_csv(pa.Table.from_pandas(patients(rows, seed)), folder / f"{name}.csv")
    results = []
    for classifier in ("additive", "blend"):
        study = {"datasets": "own", "classifiers": [classifier]}
        config = {"datasets": {"own": {"path": "development.csv", "outcome": "died"}}}
        plan = make_plan(config | {"studies": {"main": study}}, folder)
        fit_and_save(plan, None, None, classifier, folder / "my.model")
        results += [
            {"model": classifier, "task": task} | measured(code, folder) for task, code in TASKS.items()
        ]
    print(machine(), tabulate(results, "keys", "pipe", floatfmt=".2f"), sep="\n\n")


if __name__ == "__main__":
    use_one_thread()  # idle BLAS threads spin, which counts as CPU time
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

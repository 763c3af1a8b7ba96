"""Censored studies: are their figures true, and what do they cost?

Run: python benchmarks/censoring.py [cohorts]

Simulated cohorts go through the real engine and analysis, and the saved model is scored on fresh patients
whose outcome is known. Cox regression is timed against whichever of R, lifelines and scikit-survival are
installed.
"""

# ruff: noqa: E402 - threads are limited before NumPy is imported
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from cohortbench.cores import usable_cores, use_one_thread

use_one_thread()

import numpy as np
import pandas as pd
import yaml
from timing import cpu_seconds, machine, snakemake

from cohortbench.analysis.results import read_study
from cohortbench.cohorts.load import load
from cohortbench.cohorts.snapshot import write_snapshot
from cohortbench.commands.init import starter_config
from cohortbench.commands.saving import recommended_model
from cohortbench.engine.batch import compute_cells
from cohortbench.methods.build import build
from cohortbench.methods.table import Table
from cohortbench.metrics.censoring import Weights
from cohortbench.metrics.concordance import concordance
from cohortbench.metrics.measures import measure
from cohortbench.metrics.ranking import auc
from cohortbench.outcomes import FollowUp
from cohortbench.plan.plan import make_plan
from cohortbench.specs.choices import choose

# The rates of censoring and of the competing event. With two, censoring differs between two sites.
SCENARIOS = [((0.4,), 0), ((1.15,), 0), ((1.4,), 0.3), ((0.15, 1.6), 0.3)]
TIMED = {"time": "years", "horizon": 1}
R_COX = """d <- read.csv("cox.csv"); x <- as.matrix(d[, -(1:2)]); y <- survival::Surv(d$time, d$event)
cat(min(replicate(5, system.time(for (i in 1:%d) survival::coxph(y ~ x))[[1]])))"""


def patients(
    rows: int, censoring: tuple, competing: float, seed: int, columns: int = 6
) -> tuple[pd.DataFrame, np.ndarray]:
    random = np.random.default_rng(seed)
    x, site = random.normal(size=(rows, columns)).round(3), random.integers(0, len(censoring), rows)
    event = random.weibull(1.3, rows) / (0.25 * np.exp(0.6 * x[:, 0] + 0.4 * x[:, 1] + 0.5 * site))
    other = random.exponential(size=rows) / (competing * np.exp(0.3 * x[:, 2]) + 1e-12)
    time = np.minimum(
        np.minimum(event, other), (random.exponential(size=rows) / np.take(censoring, site)).clip(max=2)
    )
    frame = (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(years=time.round(4), status=np.select([time == event, time == other], [1, 2], 0))
    )
    return frame.assign(site=site) if censoring[1:] else frame, (event <= 1) & (event < other)


def trial(case: tuple) -> dict:
    (censoring, competing), seed = case
    with tempfile.TemporaryDirectory() as scratch:
        patients(2000, censoring, competing, seed)[0].to_csv(file := Path(scratch) / "made.csv", index=False)
        config = yaml.safe_load(
            starter_config(file, "status", ["1"], competing=[2] * bool(competing), **TIMED).text
        )
        config["studies"]["main"] |= {"selectors": "none", "classifiers": "logistic", "resampling": "none"}
        plan = make_plan(config, Path(scratch))
        study = plan.studies["main"]
        write_snapshot(study.cohort_specs[0], cohort := load(study.cohort_specs[0]))
        list(compute_cells([cell for batch in plan.batches.values() for cell in batch.cells], 1))
        saved = recommended_model(read_study(study).comparisons[0], study)
    fresh, truth = patients(50_000, censoring, competing, 10_000 + seed)
    risks, said = saved.model.predict(fresh[saved.names].to_numpy(float))[0], saved.about.validation
    return {
        "scenario": f"censoring {censoring}, competing {competing}",
        "censored": 1 - cohort.outcome.known.mean(),
        "true risk": truth.mean(),
        "observed": said["observed"],
        "predicted": risks.mean(),
        "true AUC": (true := auc(truth, risks)),
        "reported": said["auc"],
        "covered": said["auc_interval"][0] <= true <= said["auc_interval"][1],
    }


def study_ratio(rows: int) -> float:
    """`init`'s config with the report, censored against the same patients' true outcomes."""
    (frame, truth), seconds = patients(rows, (0.4,), 0, 0, 12), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        frame.to_csv(folder / "timed.csv", index=False)
        frame.drop(columns="years").assign(status=truth * 1).to_csv(folder / "binary.csv", index=False)
        grid = yaml.safe_load(starter_config(folder / "binary.csv", "status").text)
        for name, settings in (("binary", {}), ("binary", {}), ("timed", TIMED)):
            shutil.rmtree(folder / "results", ignore_errors=True)
            grid["datasets"]["binary"] |= {"path": f"{name}.csv", **settings}
            seconds.append(snakemake(folder, grid).seconds)
    return seconds[2] / seconds[1]


def cox_times(rows: int, columns: int) -> dict:
    frame = patients(rows, (0.4,), 0, 0, columns)[0]
    x, time, event = frame.filter(like="x"), frame.years.to_numpy(), frame.status.to_numpy()
    table = Table(
        x.to_numpy(),
        FollowUp.of(time, event),
        np.zeros(columns, dtype=np.int64),
        np.zeros(columns, dtype=bool),
    )
    times = {"cohort": f"{rows:,} x {columns}"}
    for label, options in {
        "plain": {"shrink": False},
        "shrunken, straight": {"bends": 0},
        "default": {},
    }.items():
        cox = build(choose("classifier", {"cox": options}))
        times[label] = cpu_seconds(lambda cox=cox: cox.fit(table))
    both = pd.concat([pd.DataFrame({"time": time, "event": event}), x], axis=1)
    if find_spec("lifelines"):
        from lifelines import CoxPHFitter

        times["lifelines"] = cpu_seconds(lambda: CoxPHFitter().fit(both, "time", "event"))
    if find_spec("sksurv"):
        from sksurv.linear_model import CoxPHSurvivalAnalysis
        from sksurv.util import Surv

        times["scikit-survival"] = cpu_seconds(
            lambda: CoxPHSurvivalAnalysis(ties="efron").fit(x, Surv.from_arrays(event, time))
        )
    if shutil.which("Rscript"):
        with tempfile.TemporaryDirectory() as folder:
            both.to_csv(Path(folder) / "cox.csv", index=False)
            count = 1 + 30_000 // rows
            times["R"] = float(subprocess.check_output(["Rscript", "-e", R_COX % count], cwd=folder)) / count
    return times


def metric_seconds(rows: int) -> float:
    frame = patients(rows, (0.4,), 0.3, 0)[0]
    outcome, risks = (
        FollowUp.of(frame.years.to_numpy(), frame.status.to_numpy()),
        frame.x0.rank(pct=True).to_numpy() * 0.9,
    )

    def work() -> None:
        weights = Weights.of(outcome, np.zeros(rows, dtype=np.int64)).values
        measure(outcome.event, risks, 0.5, True, weights), concordance(outcome, risks, weights)

    return cpu_seconds(work)


if __name__ == "__main__":
    print(machine())
    if cohorts := int(sys.argv[1]) if sys.argv[1:] else 50:
        with ProcessPoolExecutor(usable_cores()) as pool:
            trials = pd.DataFrame(
                pool.map(trial, [(each, seed) for each in SCENARIOS for seed in range(cohorts)])
            )
        print(trials.groupby("scenario", sort=False).mean().to_markdown(floatfmt=".3f"))
    print(
        pd.DataFrame([cox_times(3000, 10), cox_times(100_000, 30)]).to_markdown(index=False, floatfmt=".4f")
    )
    print(
        "A censored study over the binary one:",
        *(f"{study_ratio(rows):.2f} on {rows:,} rows;" for rows in (1000, 10_000)),
    )
    print(
        "Metrics of 500,000 rows over those of 50,000: "
        f"{metric_seconds(500_000) / metric_seconds(50_000):.1f}"
    )

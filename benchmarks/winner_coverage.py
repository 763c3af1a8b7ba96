"""Is the winner's reported AUC honest? Simulated cohorts go through the real engine and analysis.

Run it with `python benchmarks/winner_coverage.py`. Each winner is refitted to its development rows and scored
on fresh patients, which gives the AUC that its interval should cover. Exits non-zero if a target is missed.
"""

import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from cohortbench.analysis.answers import Winner
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.results import read_study
from cohortbench.analysis.verdict import verdict
from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.cohorts.snapshot import write_snapshot
from cohortbench.engine.batch import compute_cells
from cohortbench.metrics.ranking import auc
from cohortbench.models.final import refit
from cohortbench.outcomes import Outcome
from cohortbench.plan.plan import make_plan

ROWS, COLUMNS, FRESH = 200, 20, 10_000
GRID = {
    "selectors": ["none", {"chi2": {"k": 4}}, {"pca": {"k": 4}}],
    "classifiers": ["logistic", "gaussian_nb", "knn"],
}
LARGEST_BIAS, LEAST_COVERAGE = 0.02, 0.9


@dataclass(frozen=True)
class Scenario:
    name: str
    signal: float  # the log-odds per SD of each of the first four columns
    cohorts: int
    validation: dict[str, Any]


SCENARIOS = (
    Scenario("Noise, 5 folds × 2", 0.0, 200, {}),
    Scenario("Signal, 5 folds × 2", 0.6, 200, {}),
    Scenario("Signal, one holdout of 30%", 0.6, 200, {"holdout": 0.3, "repeats": 1}),
)


@dataclass(frozen=True)
class Trial:
    reported: Interval
    top: float  # of the leaderboard
    fresh: float

    @property
    def covered(self) -> bool:
        return self.reported.low <= self.fresh <= self.reported.high


def patients(random: np.random.Generator, rows: int, signal: float) -> tuple[Floats, Ints]:
    x = random.normal(size=(rows, COLUMNS))
    risk = 1 / (1 + np.exp(1 - signal * x[:, :4].sum(axis=1)))
    return x, (random.random(rows) < risk).astype(np.int64)


def trial(scenario: Scenario, seed: int) -> Trial:
    random = np.random.default_rng(seed)
    x, y = patients(random, ROWS, scenario.signal)
    columns = tuple(Column(f"x{at}", "numeric") for at in range(COLUMNS))
    cohort = Cohort("simulated", x, Outcome(y), columns, "died", Categories(("0", "1"), y))
    config = {
        "datasets": {"simulated": {"path": "simulated.csv", "outcome": "died"}},
        "studies": {
            "main": {"datasets": ["simulated"], "validation": scenario.validation, "impute": "median", **GRID}
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        # The plan only hashes the file. The engine reads the snapshot.
        Path(folder, "simulated.csv").write_text(str(seed))
        plan = make_plan(config, Path(folder))
        study = plan.studies["main"]
        write_snapshot(study.cohort_specs[0], cohort)
        list(compute_cells(list(dict.fromkeys(study.every_cell)), 1))
        [comparison] = read_study(study).comparisons
        winner = verdict(comparison, study).winner
    if len(comparison.scored) < len(comparison.cells) or not isinstance(winner, Winner):
        raise RuntimeError(f"Cohort {seed} was not scored in full.")
    assert winner.auc and winner.top_score
    model, needed = refit(winner.cell.cell, cohort)
    x, y = patients(random, FRESH, scenario.signal)
    return Trial(winner.auc, winner.top_score, auc(y, model.predict(x[:, needed])[0]))


def summary(scenario: Scenario) -> dict[str, float]:
    trials = [trial(scenario, seed) for seed in range(scenario.cohorts)]
    columns: dict[str, list[float]] = {
        "Fresh patients": [each.fresh for each in trials],
        "Reported": [each.reported.estimate for each in trials],
        "Top of leaderboard": [each.top for each in trials],
        "Coverage": [each.covered for each in trials],
        "Interval too high": [each.reported.low > each.fresh for each in trials],
        "Width": [each.reported.high - each.reported.low for each in trials],
    }
    return {name: float(np.mean(values)) for name, values in columns.items()}


def main() -> int:
    with threadpool_limits(1):
        found = [(scenario, summary(scenario)) for scenario in SCENARIOS]
    rows = [{"Scenario": each.name, "Cohorts": each.cohorts, **figures} for each, figures in found]
    print(tabulate(rows, headers="keys", tablefmt="github", floatfmt=".3f"))
    print(f"\n{time.process_time():.0f} CPU seconds")
    return any(
        figures["Coverage"] < LEAST_COVERAGE
        or (not each.signal and abs(figures["Reported"] - 0.5) > LARGEST_BIAS)
        for each, figures in found
    )


if __name__ == "__main__":
    sys.exit(main())

"""Does the validation say the truth about sites and markers? On simulated cohorts.

Run: python benchmarks/validation.py [runs]

Each goes through the real engine and analysis with `nested: false`, so that the additive model stands. Exits
non-zero if a target is missed.
"""

# ruff: noqa: E402 - threads are limited before NumPy is imported
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from cohortbench.cores import usable_cores, use_one_thread

use_one_thread()

import numpy as np
import pandas as pd
from scipy.special import expit

from cohortbench.analysis.calibration import calibration_line
from cohortbench.analysis.results import read_study
from cohortbench.analysis.verdict import choices
from cohortbench.appraisal.added_value import added_values
from cohortbench.appraisal.refits import Refit
from cohortbench.cohorts.load import load
from cohortbench.cohorts.snapshot import write_snapshot
from cohortbench.engine.batch import compute_cells
from cohortbench.metrics.ranking import auc
from cohortbench.plan.plan import make_plan

EFFECTS, NEW_SITES, AT_NEW_SITE = np.array([0.7, 0.5, 0.4, 0.3, 0, 0]), 20, 10_000


def site(random: np.random.Generator, rows: int, shift: float = 0.0, strength: float = 1.0) -> pd.DataFrame:
    x = random.normal(size=(rows, len(EFFECTS))).round(3)
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(died=(random.random(rows) < expit(strength * x @ EFFECTS - 1.5 + shift)) * 1)
    )


def studied(sites: list[pd.DataFrame]) -> tuple:
    """The comparison and its recommended model. One site is cross-validated, and tests the useless `x5`."""
    with tempfile.TemporaryDirectory() as scratch:
        frame = pd.concat(each.assign(site=f"site {at}") for at, each in enumerate(sites))
        frame.to_csv(Path(scratch) / "made.csv", index=False)
        by = {"site": "site"} if sites[1:] else {"folds": 5, "repeats": 1}
        config = {
            "datasets": {"made": {"path": "made.csv", "outcome": "died"}},
            "studies": {"main": {"datasets": "made", "validation": by | {"nested": False}}},
        }
        plan = make_plan(config, Path(scratch))
        study = plan.studies["main"]
        write_snapshot(study.cohort_specs[0], load(study.cohort_specs[0]))
        list(compute_cells([cell for batch in plan.batches.values() for cell in batch.cells], 1))
        comparison = read_study(study).comparisons[0]
        model = choices(comparison, study).model
        return comparison, model, added_values(comparison, model, [] if sites[1:] else ["x5"])


def coverage(random: np.random.Generator, count: int, spread: float) -> dict[str, float]:
    def drawn(rows: int) -> pd.DataFrame:
        return site(random, rows, random.normal(0, spread), random.normal(1, spread / 2))

    comparison, model, _ = studied([drawn(int(random.integers(200, 600))) for _ in range(count)])
    saved = Refit.of(model.cell.cell, comparison.cohort, comparison.splits.development, model.finish)
    found = []
    for new in (drawn(AT_NEW_SITE) for _ in range(NEW_SITES)):
        y, risks = new.pop("died").to_numpy(), saved.risks(new.to_numpy())
        found.append(
            {"auc": auc(y, risks), "ratio": y.mean() / risks.mean(), "slope": calibration_line(y, risks)[1]}
        )
    true = pd.DataFrame(found)
    return {
        f"{count} sites, SD {spread}: the range of {name} covers a new site": true[name]
        .between(each.at_new_site.low, each.at_new_site.high)
        .mean()
        for name, each in model.sites.pooled.items()
    }


def trial(seed: int) -> dict[str, float]:
    random = np.random.default_rng(seed)
    like = [site(random, 300) for _ in range(8)]
    alike = studied(like)[1]
    with_tiny = studied([*like, *(site(random, 12, strength=0) for _ in range(6))])[1]
    two = studied([site(random, 1000), site(random, 1000)])[1]
    opposite = [site(random, 300, shift) for shift in (0.5, -0.5) * 4]
    return {
        **coverage(random, 8, 0.5),
        **coverage(random, 5, 0.3),
        "8 opposite sites are flagged": bool(studied(opposite)[1].sites.differing),
        "2 opposite sites are flagged": bool(studied(opposite[:2])[1].sites.differing),
        "8 like sites are flagged": bool(alike.sites.differing),
        "30 like sites of 30 patients are flagged": bool(
            studied([site(random, 30) for _ in range(30)])[1].sites.differing
        ),
        "2 like sites are flagged": bool(two.sites.differing),
        "2 like sites are shown to beat chance": two.beats_chance,
        "6 tiny sites of noise move the AUC by": abs(with_tiny.auc.estimate - alike.auc.estimate),
        "a useless marker is credited, in 300": studied([site(random, 300)])[2][0].credited,
        "a useless marker is credited, in 2,000": studied([site(random, 2000)])[2][0].credited,
    }


def is_met(what: str, value: float) -> bool:
    highest = {"like sites are flagged": 0.1, "of 30 patients": 0.1, "tiny": 0.005, "useless": 0.05}
    return next((value <= limit for words, limit in highest.items() if words in what), value >= 0.9)


if __name__ == "__main__":
    with ProcessPoolExecutor(usable_cores()) as pool:
        means = (
            pd.DataFrame(pool.map(trial, range(int(sys.argv[1]) if sys.argv[1:] else 200)))
            .astype(float)
            .mean()
        )
    table = pd.DataFrame({"mean": means, "met": [is_met(*each) for each in means.items()]})
    print(table.to_markdown(floatfmt=".3f"))
    sys.exit(not table.met.all())

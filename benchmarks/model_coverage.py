"""Is what the report says of the recommended model true of the file that `fit` saves?

Run: python benchmarks/model_coverage.py [cohorts per 300 patients] [truth ...]

Simulated cohorts get `init`'s config and go through the real engine and analysis. The saved model is then
scored on fresh patients. Exits non-zero if a target is missed.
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
import yaml

from cohortbench.analysis.calibration import calibration_line
from cohortbench.analysis.results import read_study
from cohortbench.cohorts.load import load
from cohortbench.cohorts.snapshot import write_snapshot
from cohortbench.commands.init import starter_config
from cohortbench.commands.saving import named_model, recommended_model
from cohortbench.engine.batch import compute_cells
from cohortbench.metrics.ranking import auc
from cohortbench.plan.plan import make_plan

COLUMNS, FRESH = 12, 20_000
SIZES = {300: 1.0, 1000: 0.6, 5000: 0.3}  # and the share of the cohorts that each gets
RIVALS = ["logistic", "additive", "blend", "random_forest", "xgboost", "svm_rbf"]
TRUTHS = {
    "linear": lambda z: z[:, :5] @ [0.8, 0.6, 0.5, 0.3, 0.2],
    "curved": lambda z: 0.8 * z[:, 0] + 0.6 * (z[:, 1] ** 2 - 1) + 0.4 * z[:, 2],
    "interactions": lambda z: (
        0.4 * z[:, 0] + 1.2 * z[:, 1] * z[:, 2] + 1.6 * ((z[:, 3] > 0) ^ (z[:, 4] > 0)) - 0.8
    ),
    "noise": lambda z: 0 * z[:, 0],
    "blanks": lambda z: z[:, :5] @ [0.8, 0.6, 0.5, 0.3, 0.2],
}


def patients(truth: str, rows: int, random: np.random.Generator) -> pd.DataFrame:
    """In `curved` the first column is skewed. In `blanks` three noise columns are blank in 40% of deaths."""
    z = random.normal(size=(rows, COLUMNS))
    died = random.random(rows) < 1 / (1 + np.exp(1.3 - TRUTHS[truth](z)))
    if truth == "curved":
        z[:, 0] = np.exp(z[:, 0])
    if truth == "blanks":
        blank = random.random(rows) < (0.1 if rows == FRESH else 0.4 * died)
        z[blank, -3:] = np.nan
    return pd.DataFrame(z.round(3)).add_prefix("x").assign(died=died * 1)


def trial(case: tuple[str, int, int]) -> dict:
    truth, rows, seed = case
    random = np.random.default_rng([rows, seed])
    with tempfile.TemporaryDirectory() as scratch:
        patients(truth, rows, random).to_csv(file := Path(scratch) / "made.csv", index=False)
        config = yaml.safe_load(starter_config(file, "died").text)
        plan = make_plan(config, Path(scratch))
        study = plan.studies["main"]
        write_snapshot(study.cohort_specs[0], cohort := load(study.cohort_specs[0]))
        list(compute_cells([cell for batch in plan.batches.values() for cell in batch.cells], 1))
        saved = recommended_model(read_study(study).comparisons[0], study)
        config["studies"]["main"] |= {"selectors": "none", "classifiers": RIVALS, "resampling": "none"}
        others = make_plan(config, Path(scratch)).studies["main"]
        rivals = [named_model(cell, cohort, others) for cell in others.cells if truth == "interactions"]
    fresh, said = patients(truth, FRESH, random), saved.about.validation
    y, risks = fresh.died.to_numpy(), saved.model.predict(fresh[saved.names].to_numpy())[0]
    true = auc(y, risks)
    return {
        "truth": truth,
        "patients": rows,
        "AUC in use": true,
        "reported minus that": said["auc"] - true,
        "covered": said["auc_interval"][0] <= true <= said["auc_interval"][1],
        "slope's error": np.nan
        if truth == "noise"
        else (said["slope"] or np.nan) - calibration_line(y, risks)[1],
        "additive": said["name"] == "additive",
        **{
            f"rival {each.about.pipeline}": auc(y, each.model.predict(fresh[each.names].to_numpy())[0])
            for each in rivals
        },
    }


def main(cohorts: int, truths: list[str]) -> bool:
    cases = [
        (truth, rows, seed)
        for truth in truths
        for rows, share in SIZES.items()
        for seed in range(round(cohorts * share))
    ]
    with ProcessPoolExecutor(usable_cores()) as pool:
        groups = pd.DataFrame(pool.map(trial, cases)).groupby(["truth", "patients"], sort=False)
    means = groups.mean()
    table = means.loc[:, ~means.columns.str.startswith("rival")].copy()
    table["behind the best"] = means.filter(like="rival").max(axis=1) - means["AUC in use"]
    table.insert(2, "its standard error", groups["reported minus that"].sem())
    table.insert(0, "cohorts", groups.size())
    bias, blanks = table["reported minus that"], table.index.get_level_values(0) == "blanks"
    table["met"] = (
        np.where(blanks, bias.abs() <= 0.02, bias.between(-0.015, 0.01) & (table.covered >= 0.9))
        & ~(table["slope's error"].abs() > 0.15)
        & ~(table["behind the best"] > 0.015)
    )
    print(table.reset_index().to_markdown(index=False, floatfmt=".3f"))
    return bool(table.met.all())


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2:] or list(TRUTHS)))

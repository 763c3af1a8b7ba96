"""cohortbench against GridSearchCV on the same work.

Run: python benchmarks/race.py [small] [large] [plain] [my.csv]

Both are timed as whole processes on two cores, from empty results to a table of scores. A CSV of your own
needs columns of non-negative numbers and a 0/1 column `event`. The large race needs MI complications.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd
from tabulate import tabulate
from timing import RATIOS, as_frame, catalogue_cohort, machine, snakemake, timed


def small_cohort() -> pd.DataFrame:
    """500 pooled heart patients, a fifth of them cases. With more, MetaCost would have little to fit."""
    heart = as_frame(catalogue_cohort("heart")).sample(frac=1, random_state=0).clip(lower=0)
    return pd.concat([heart[heart.event == 0][:400], heart[heart.event == 1][:100]]).sample(
        frac=1, random_state=0
    )


RACES = {
    "small": (small_cohort, 2, RATIOS),
    "large": (lambda: as_frame(catalogue_cohort("mi_complications")), 1, RATIOS),
    "plain": (small_cohort, 2, []),
}


def config(keep: int, repeats: int, ratios: list[int], nested: bool) -> dict:
    study = {
        "datasets": ["cohort"],
        "selectors": ["none", {"chi2": {"k": keep, "variant": "counts"}}, {"pca": {"k": keep}}],
        "classifiers": ["logistic", "gaussian_nb", "svm_rbf", {"random_forest": {"trees": 100}}, "xgboost"],
        "resampling": ["none", "rose", "smote", *({"metacost": {"ratio": ratio}} for ratio in ratios)],
        "impute": "median",  # as the rival does
        "validation": {"folds": 5, "repeats": repeats, "seed": 0, "nested": nested},
    }
    return {"datasets": {"cohort": {"path": "cohort.csv", "outcome": "event"}}, "studies": {"race": study}}


def race(name: str, folder: Path) -> list:
    cohort, repeats, ratios = RACES.get(name, (lambda: pd.read_csv(name), 2, RATIOS))
    frame = cohort()
    frame.to_csv(folder / "cohort.csv", index=False)
    keep = min(8 if frame.shape[1] < 50 else 20, frame.shape[1] - 2)

    # The run with default settings goes first, and so compiles any kernel that is not cached yet.
    nested = snakemake(folder, config(keep, repeats, ratios, nested=True), "scores").seconds
    shutil.rmtree(folder / "results")
    ours = snakemake(folder, config(keep, repeats, ratios, nested=False), "scores").seconds
    script = str(Path(__file__).with_name("rival.py").absolute())
    rival = timed([sys.executable, script, "cohort.csv", *map(str, [keep, repeats, *ratios])], folder).seconds

    scores = pd.read_csv(folder / "results/race/scores.csv")
    gap = scores.auc - pd.read_csv(folder / "rival.csv").auc
    unresampled = scores.resampling == "none"
    # Forests and resamplers draw other random numbers, so only untreated cells can agree closely.
    agree = gap[unresampled].abs().max() < 0.02 and abs(gap.mean()) < 0.01
    size = f"{len(frame)} x {frame.shape[1] - 1}"
    return [
        name,
        size,
        len(scores),
        rival,
        ours,
        rival / ours,
        nested,
        gap[unresampled].abs().max(),
        gap.mean(),
        agree,
    ]


if __name__ == "__main__":
    rows = []
    for name in sys.argv[1:] or RACES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(race(name, Path(folder)))
    headers = ["race", "cohort", "cells", "rival s", "ours s", "ratio", "ours nested s"]
    headers += ["largest untreated AUC gap", "mean AUC gap", "agree"]
    print(machine(), tabulate(rows, headers, "pipe", floatfmt=[".1f"] * 7 + [".4f"] * 3), sep="\n\n")
    sys.exit(not all(row[-1] for row in rows))

"""CPU seconds of the slow selectors on one core: python benchmarks/searches.py."""

import os

for _library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"

import time  # noqa: E402

import numpy as np  # noqa: E402
from sklearn.model_selection import cross_val_score  # noqa: E402
from sklearn.naive_bayes import GaussianNB  # noqa: E402
from tabulate import tabulate  # noqa: E402
from timing import catalogue_cohort, machine  # noqa: E402

from cohortbench.methods import stages  # noqa: E402
from cohortbench.methods.build import build  # noqa: E402
from cohortbench.methods.imputation import impute  # noqa: E402
from cohortbench.methods.table import Table  # noqa: E402
from cohortbench.plan.choices import choose  # noqa: E402

LARGE = {"population": 100, "generations": 100}


def cleveland() -> Table:
    cohort = catalogue_cohort("cleveland")
    levels = np.array([len(column.levels) if column.kind == "nominal" else 0 for column in cohort.columns])
    return impute(Table(cohort.x, cohort.y, levels, np.zeros(len(levels), dtype=bool)))[1]


def simulated(rows: int = 1360, columns: int = 102) -> Table:
    """The shape of a training split of MI complications: mostly binary columns, of which ten matter."""
    random = np.random.default_rng(0)
    levels = np.where(np.arange(columns) % 4, 2, 0)
    x = np.where(levels, random.random((rows, columns)) < 0.2, random.normal(size=(rows, columns)))
    return Table(x, x[:, :10].sum(axis=1) + random.logistic(size=rows) > 4, levels, levels < 0)


def seconds(train: Table, entry: object) -> float:
    selector, start = build(choose("selector", entry)), time.process_time()
    stages.select(train, selector)
    return time.process_time() - start


def scikit_learn_seconds(train: Table, subsets: int, timed: int = 50) -> float:
    """What `cross_val_score` would take for so many subsets, from the first few."""
    random, start = np.random.default_rng(0), time.process_time()
    for _ in range(timed):
        columns = random.permutation(train.width)[: train.width // 2]
        cross_val_score(GaussianNB(), train.x[:, columns], train.y, scoring="roc_auc")
    return (time.process_time() - start) * subsets / timed


def main() -> None:
    heart, wide = cleveland(), simulated()
    # Kernels are loaded, or compiled, before anything is timed.
    seconds(heart, {"chain": {"steps": ["relieff", "genetic", {"boruta": {"trees": 5}}]}})
    relief_then_genetic = {"chain": {"steps": [{"relieff": {"fraction": 0.7}}, {"genetic": LARGE}]}}
    rows = [
        ("Boruta, R's defaults", "Cleveland", seconds(heart, "boruta"), 3),
        ("Genetic, 100 x 100", "Cleveland", seconds(heart, {"genetic": LARGE}), 5),
        (
            "... judged by logistic",
            "Cleveland",
            seconds(heart, {"genetic": {**LARGE, "classifier": "logistic"}}),
        ),
        ("ReliefF, then genetic, 100 x 100", "1,360 x 102, simulated", seconds(wide, relief_then_genetic)),
        ("10,000 subsets by scikit-learn, projected", "the same", scikit_learn_seconds(wide, 10_000)),
    ]
    print(machine())
    print(tabulate(rows, ["Search", "Cohort", "CPU seconds", "Target"], floatfmt=".2f"))


if __name__ == "__main__":
    main()

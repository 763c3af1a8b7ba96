"""The forest against scikit-learn's, and the WEKA classifiers against WEKA, in CPU seconds on one core.

Run: python benchmarks/trees.py
"""

# ruff: noqa: E402 - thread counts are read when the libraries are imported
import os

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import time
from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from tabulate import tabulate
from timing import catalogue_cohort, machine

from cohortbench.methods.build import build
from cohortbench.methods.encoding import encode
from cohortbench.methods.folds import stratified_folds
from cohortbench.methods.imputation import impute
from cohortbench.methods.table import Floats, Table
from cohortbench.metrics.ranking import auc
from cohortbench.plan.choices import choose

Scorer = Callable[[Table, Floats], Floats]
# CPU seconds of ten folds in WEKA 3.9.7 on Java 17. Recorded once: unlike the rest, not from this run.
WEKA_SECONDS = [
    ("naive_bayes", {"cleveland": 0.24, "hepatitis": 0.22}),
    ("c45", {"cleveland": 0.11, "hepatitis": 0.09}),
    ({"c45": {"pruned": False}}, {"cleveland": 0.05, "hepatitis": 0.03}),
    ("simple_logistic", {"cleveland": 0.79, "hepatitis": 0.65}),
    ({"adaboost": {"classifier": "naive_bayes"}}, {"cleveland": 0.26, "hepatitis": 0.22}),
    ({"adaboost": {"classifier": "c45"}}, {"cleveland": 0.70, "hepatitis": 0.46}),
    ({"adaboost": {"classifier": "simple_logistic"}}, {"cleveland": 0.92, "hepatitis": 0.49}),
]


def cohort_table(name: str) -> Table:
    cohort = catalogue_cohort(name)
    levels = np.array([len(each.levels) if each.kind == "nominal" else 0 for each in cohort.columns])
    return Table(cohort.x, cohort.y, levels, np.zeros(len(levels), bool))


def simulated(rows: int, numbers: int, flags: int) -> Table:
    """Normal columns, then yes/no ones that are mostly no. The first five of each kind carry signal."""
    random = np.random.default_rng(0)
    normal, binary = (
        random.normal(size=(rows, numbers)),
        random.random((rows, flags)) < 0.3 * random.random(flags),
    )
    risk = normal[:, :5].sum(axis=1) + binary[:, :5].sum(axis=1) + 2 * random.logistic(size=rows)
    levels = np.repeat([0, 2], [numbers, flags])
    return Table(
        np.hstack([normal, binary]), risk > np.quantile(risk, 0.8), levels, np.zeros(len(levels), bool)
    )


def cross_validated(scorer: Scorer, table: Table, folds: int, scored: int) -> tuple[float, float]:
    """CPU seconds and mean AUC of the first `scored` folds."""
    fold, aucs, start = stratified_folds(table.y, folds, np.random.RandomState(0)), [], time.process_time()
    for each in range(scored):
        scores = scorer(table.rows(np.flatnonzero(fold != each)), table.x[fold == each])
        aucs.append(auc(table.y[fold == each], scores))
    return time.process_time() - start, float(np.mean(aucs))


def ours(entry: str | dict, warm_up: Table) -> Scorer:
    classifier = build(choose("classifier", entry))
    classifier.fit(warm_up).score(warm_up.x)  # loads the compiled kernels
    return lambda train, x: classifier.fit(train).score(x)


def theirs(trees: int) -> Scorer:
    def scorer(train: Table, x: Floats) -> Floats:
        encoder, z = encode(train, "none")
        forest = RandomForestClassifier(trees, random_state=0).fit(z, train.y)
        return forest.predict_proba(encoder.apply(x))[:, 1]

    return scorer


def forest_rows(cleveland: Table) -> list[list]:
    races = [
        ("Cleveland", cleveland, 500, 5),
        ("Simulated, 1,700 x 102, mostly yes/no", simulated(1700, 12, 90), 500, 2),
        ("Simulated, 1,700 x 102, continuous", simulated(1700, 102, 0), 500, 1),
        ("Simulated, 40,830 x 25, mostly yes/no", simulated(40_830, 5, 20), 50, 1),
        ("Simulated, 200 x 5,000, continuous", simulated(200, 5000, 0), 500, 2),
    ]
    rows = []
    for name, table, trees, folds in races:
        seconds, score = cross_validated(
            ours({"random_forest": {"trees": trees}}, cleveland), table, 5, folds
        )
        peer_seconds, peer_score = cross_validated(theirs(trees), table, 5, folds)
        rows.append([name, trees, folds, seconds, peer_seconds, peer_seconds / seconds, score, peer_score])
    return rows


def weka_rows(tables: dict[str, Table]) -> list[list]:
    rows = []
    for entry, weka in WEKA_SECONDS:
        for name, table in tables.items():
            seconds, _ = cross_validated(ours(entry, table), table, 10, 10)
            rows.append([choose("classifier", entry).label, name, seconds, weka[name], weka[name] / seconds])
    return rows


def main() -> None:
    tables = {name: cohort_table(name) for name in ("cleveland", "hepatitis")}
    print(machine(), "", sep="\n")
    headers = [
        "Random forest on",
        "Trees",
        "Folds",
        "Seconds",
        "scikit-learn",
        "Times faster",
        "AUC",
        "Its AUC",
    ]
    formats = ["", "", "", ".3f", ".2f", ".1f", ".3f", ".3f"]
    print(tabulate(forest_rows(impute(tables["cleveland"])[1]), headers, floatfmt=formats), "", sep="\n")
    print("The simulated tables have few test rows or trees, so their AUCs move with the forest's seed.\n")
    headers = ["Ten folds of", "Cohort", "Seconds", "WEKA (recorded)", "Times faster"]
    print(tabulate(weka_rows(tables), headers, floatfmt=["", "", ".3f", ".2f", ".1f"]))


if __name__ == "__main__":
    main()

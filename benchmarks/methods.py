"""The forest against scikit-learn's, the slow searches, and ten folds against WEKA's recorded seconds.

Run: python benchmarks/methods.py
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from tabulate import tabulate
from timing import catalogue_cohort, cpu_seconds, machine

from cohortbench.arrays import Floats
from cohortbench.methods import stages
from cohortbench.methods.build import build
from cohortbench.methods.encoding import encode
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.table import Table
from cohortbench.metrics.ranking import auc
from cohortbench.specs.choices import choose

Scorer = Callable[[Table, Floats], Floats]
LARGE = {"population": 100, "generations": 100}
# CPU seconds of ten folds in WEKA 3.9.7 on Java 17. Recorded once: unlike the rest, not from this run.
WEKA_SECONDS = [
    ("naive_bayes", {"cleveland": 0.24, "hepatitis": 0.22}),
    ("c45", {"cleveland": 0.11, "hepatitis": 0.09}),
    ({"c45": {"pruned": False}}, {"cleveland": 0.05, "hepatitis": 0.03}),
    ("simple_logistic", {"cleveland": 0.79, "hepatitis": 0.65}),
    ("mlp", {"cleveland": 6.66, "hepatitis": 3.09}),
    ({"adaboost": {"classifier": "naive_bayes"}}, {"cleveland": 0.26, "hepatitis": 0.22}),
    ({"adaboost": {"classifier": "c45"}}, {"cleveland": 0.70, "hepatitis": 0.46}),
    ({"adaboost": {"classifier": "simple_logistic"}}, {"cleveland": 0.92, "hepatitis": 0.49}),
]


def cohort_table(name: str, as_weka: bool = False) -> Table:
    """WEKA saw ordinal columns as nominal ones."""
    cohort = catalogue_cohort(name)
    levels = np.array([len(each.levels) * (as_weka or each.kind == "nominal") for each in cohort.columns])
    return Table(cohort.x, cohort.outcome, levels, np.zeros(len(levels), bool))


def cross_validated(scorer: Scorer, table: Table, folds: int) -> tuple[float, float]:
    """CPU seconds and mean AUC."""
    pairs = [(table.rows(inside), table.rows(outside)) for inside, outside in inner_folds(table, folds)]
    aucs: list[float] = []
    seconds = cpu_seconds(lambda: aucs.extend(auc(test.y, scorer(train, test.x)) for train, test in pairs))
    return seconds, float(np.mean(aucs))


def ours(entry: str | dict, warm_up: Table) -> Scorer:
    classifier = build(choose("classifier", entry))
    classifier.fit(warm_up).score(warm_up.x)  # loads the compiled kernels
    return lambda train, x: classifier.fit(train).score(x)


def scikit_learn_forest(train: Table, x: Floats) -> Floats:
    encoder, z = encode(train, "none")
    return RandomForestClassifier(500, random_state=0).fit(z, train.y).predict_proba(encoder.apply(x))[:, 1]


def forests(tables: dict[str, Table]) -> str:
    rows = []
    for name, table in tables.items():
        seconds, score = cross_validated(ours("random_forest", table), table, 5)
        peer_seconds, peer_score = cross_validated(scikit_learn_forest, table, 5)
        rows.append([name, seconds, peer_seconds, peer_seconds / seconds, score, peer_score])
    headers = ["Five folds of 500 trees", "Seconds", "scikit-learn", "Times faster", "AUC", "Its AUC"]
    return tabulate(rows, headers, "github", floatfmt=["", ".2f", ".2f", ".1f", ".3f", ".3f"])


def searches(tables: dict[str, Table]) -> str:
    def seconds(name: str, entry: object) -> float:
        return cpu_seconds(partial(stages.select, tables[name], build(choose("selector", entry))))

    # Kernels are loaded, or compiled, before anything is timed.
    seconds("cleveland", {"chain": {"steps": ["relieff", "genetic", {"boruta": {"trees": 5}}]}})
    chain = {"chain": {"steps": [{"relieff": {"fraction": 0.7}}, {"genetic": LARGE}]}}
    races = [
        ("Boruta, R's defaults", "cleveland", "boruta", 3),
        ("Genetic, 100 × 100", "cleveland", {"genetic": LARGE}, 5),
        ("The same, judged by logistic", "cleveland", {"genetic": {**LARGE, "classifier": "logistic"}}, 5),
        ("ReliefF, then genetic, 100 × 100", "mi_complications", chain, None),
    ]
    rows = [(title, name, seconds(name, entry), target) for title, name, entry, target in races]
    return tabulate(rows, ["Search", "Cohort", "Seconds", "Target"], "github", floatfmt=".2f")


def against_weka() -> str:
    tables, rows = {name: cohort_table(name, as_weka=True) for name in ("cleveland", "hepatitis")}, []
    for entry, weka in WEKA_SECONDS:
        for name, table in tables.items():
            seconds, _ = cross_validated(ours(entry, table), table, 10)
            rows.append([choose("classifier", entry).label, name, seconds, weka[name], weka[name] / seconds])
    headers = ["Ten folds of", "Cohort", "Seconds", "WEKA (recorded)", "Times faster"]
    return tabulate(rows, headers, "github", floatfmt=["", "", ".3f", ".2f", ".1f"])


def main() -> None:
    tables = {name: impute(cohort_table(name))[1] for name in ("cleveland", "mi_complications")}
    print(forests(tables), searches(tables), against_weka(), sep="\n\n")
    print(f"\nCPU seconds on one thread ({machine()}).")


if __name__ == "__main__":
    main()

"""CPU seconds of ten folds of `mlp` beside WEKA's, and of one fit of `ann` beside scikit-learn's.

Run it with `python benchmarks/networks.py`. WEKA's seconds are recorded ones (3.9.7 on Java 17, default
options, one core), so that ratio also reflects the machine. Thoracic is timed if it can be downloaded.
"""

import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.neural_network import MLPClassifier
from tabulate import tabulate
from threadpoolctl import threadpool_limits
from timing import catalogue_cohort, machine

from cohortbench.methods.base import Classifier
from cohortbench.methods.build import build
from cohortbench.methods.encoding import encode
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.imputation import impute
from cohortbench.methods.table import Table
from cohortbench.plan.choices import choose
from cohortbench.plan.errors import UserError

WEKA_SECONDS = {"hepatitis": 3.09, "cleveland": 6.66, "thoracic": 15.1}


def seconds(work: Callable[[], object]) -> float:
    """The second run, so that loading compiled code is left out."""
    work()
    start = time.process_time()
    work()
    return time.process_time() - start


def ten_folds(classifier: Classifier, table: Table) -> None:
    for inside, outside in inner_folds(table, 10):
        classifier.fit(table.rows(inside)).score(table.x[outside])


def main() -> None:
    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    mlp, ann = (build(choose("classifier", name)) for name in ("mlp", "ann"))
    peer = MLPClassifier([ann.units] * ann.layers, batch_size=ann.batch, max_iter=ann.epochs, random_state=0)
    rows = []
    for name, weka in WEKA_SECONDS.items():
        try:
            cohort = catalogue_cohort(name)
        except UserError as error:
            print(f"Leaving out {name}. {error}\n")
            continue
        # WEKA saw ordinal columns as nominal ones.
        levels = np.array([len(column.levels) for column in cohort.columns])
        table = Table(cohort.x, cohort.y, levels, np.zeros(len(levels), dtype=bool))
        complete = impute(table)[1]
        rows.append(("mlp, ten folds", name, seconds(partial(ten_folds, mlp, table)), "WEKA", weka))
        theirs = seconds(partial(peer.fit, encode(complete)[1], table.y))
        rows.append(("ann, one fit", name, seconds(partial(ann.fit, complete)), "scikit-learn", theirs))
    rows = [(*row, row[4] / row[2]) for row in sorted(rows, reverse=True)]
    print(
        tabulate(rows, ["Work", "Cohort", "Seconds", "Peer", "Its seconds", "Times faster"], floatfmt=".3g")
    )
    print(f"\nOne thread; {machine()}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

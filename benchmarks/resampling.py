"""CPU time of each sampler beside imbalanced-learn's, on random tables of the shapes of real cohorts.

Run it with `python benchmarks/resampling.py`. "Workflow" is the call that a cell makes, on coded rows,
against imbalanced-learn on an array. "API" is `cohortbench.resampler(name).fit_resample` against it on the
same DataFrame. Ratios below 1 mean that cohortbench is the quicker.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTENC, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from tabulate import tabulate
from threadpoolctl import threadpool_limits
from timing import machine

import cohortbench
from cohortbench.methods.build import build
from cohortbench.methods.table import Table
from cohortbench.plan.choices import choose

# Rows, columns, events and nominal columns, like Hepatitis, MI complications, GUSTO-I and an omics panel.
SHAPES = [(155, 19, 32, 13), (1700, 102, 271, 80), (40_830, 25, 2851, 18), (200, 5000, 50, 0)]


def seconds(work: Callable[[], object]) -> float:
    """The least of several runs, or one run of something slow."""
    times: list[float] = []
    while len(times) < 7 and sum(times) < 1:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def random_table(rows: int, columns: int, events: int, nominal: int) -> Table:
    random = np.random.default_rng(0)
    levels = np.where(np.arange(columns) < nominal, 2 + (np.arange(columns) % 5 == 0), 0)
    x = random.normal(size=(rows, columns))
    x[:, :nominal] = random.integers(levels[:nominal], size=(rows, nominal))
    return Table(x, random.permutation(rows) < events, levels, np.zeros(columns, dtype=bool))


def races(rows: int, columns: int, events: int, nominal: int) -> Iterator[tuple[str, str, Table, object]]:
    numbers = random_table(rows, columns, events, 0)
    yield "rose", "RandomOverSampler(shrinkage=1)", numbers, RandomOverSampler(shrinkage=1)
    yield "smote", "SMOTE", numbers, SMOTE()
    if nominal:
        yield "smote", "SMOTENC", random_table(rows, columns, events, nominal), SMOTENC(list(range(nominal)))
    yield "oversample", "RandomOverSampler", numbers, RandomOverSampler()
    yield "undersample", "RandomUnderSampler", numbers, RandomUnderSampler()


def main() -> None:
    lines = []
    for shape in SHAPES:
        for name, title, table, peer in races(*shape):
            frame = pd.DataFrame(table.x).astype(dict.fromkeys(np.flatnonzero(table.nominal), "category"))
            theirs = seconds(partial(peer.fit_resample, table.x, table.y))
            on_frame = seconds(partial(peer.fit_resample, frame, table.y))
            workflow = seconds(partial(build(choose("resampling", name)).resample, table))
            api = seconds(partial(cohortbench.resampler(name).fit_resample, frame, table.y))
            lines.append(
                (
                    f"{shape[0]:,} x {shape[1]:,}",
                    name,
                    title,
                    1000 * theirs,
                    workflow / theirs,
                    api / on_frame,
                )
            )
    print(machine())
    print(
        tabulate(lines, ["Table", "Method", "Peer", "Peer ms", "Workflow", "API"], "github", floatfmt=".2f")
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

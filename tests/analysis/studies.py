"""Small studies through the real engine, with a cohort that a test can shape freely."""

from dataclasses import replace

import numpy as np

from cohortbench.analysis.results import read_study
from cohortbench.analysis.verdict import verdict
from cohortbench.appraisal.stored import Appraised
from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.cohorts.snapshot import write_snapshot
from cohortbench.commands.saving import appraised_model
from cohortbench.engine.batch import compute_cells
from cohortbench.outcomes import Outcome
from cohortbench.plan.plan import make_plan


def cohort(rows=200, columns=6, signal=1.0, seed=0, level=-1.5, **fields):
    """The first two columns predict the outcome."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    y = (random.random(rows) < 1 / (1 + np.exp(-level - signal * x[:, :2].sum(axis=1)))).astype(np.int64)
    names = tuple(Column(f"x{at}", "numeric") for at in range(columns))
    return replace(Cohort("made", x, Outcome(y), names, "died", Categories(("0", "1"), y)), **fields)


def labels(**sizes):
    return Categories(tuple(sizes), np.repeat(np.arange(len(sizes)), list(sizes.values())))


def results_of(folder, *cohorts, dataset=(), **study):
    folder.mkdir(exist_ok=True)
    names = [f"made{at}" for at in range(len(cohorts))]
    for name in names:
        (folder / f"{name}.csv").write_text(name)
    datasets = {name: {"path": f"{name}.csv", "outcome": "died", **dict(dataset)} for name in names}
    plan = make_plan({"datasets": datasets, "studies": {"main": {"datasets": names, **study}}}, folder)
    for cohort_spec, each in zip(plan.studies["main"].cohort_specs, cohorts, strict=True):
        write_snapshot(cohort_spec, each)
    for batch in plan.batches.values():
        list(compute_cells(batch.cells, 1))
    return read_study(plan.studies["main"])


def judged(folder, made, **study):
    """(comparison, verdict)"""
    results = results_of(folder, made, **study)
    return results.comparisons[0], verdict(results.comparisons[0], results.study)


def appraised(results):
    found = {
        each.dataset: appraised_model(each, results.study)
        for each in results.comparisons
        if not results.study.design
    }
    return {name: each for name, each in found.items() if isinstance(each, Appraised)}


def cell(comparison, label):
    return next(each for each in comparison.cells if each.cell.label == label)


TEST_SET = {"rows": {"column": "set", "test": ["test"]}, "repeats": 1}

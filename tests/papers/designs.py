"""Running part of a design, or a smaller copy of it, so that tests can afford it."""

import pickle
from unittest.mock import patch

from cohortbench.analysis.papers.rerun import reruns
from cohortbench.config.designs import load_design
from cohortbench.report.papers import paper_exhibits
from cohortbench.specs.choices import expand
from tests.runs import study_results

DESIGNS = ("desuky2016", "umar2021", "khan2025", "hamidi2018", "aziida2019")


def run(folder, design, change, datasets_section=None, **study):
    """The results of a design whose parts have gone through `change`, which drops one by returning None."""

    def load(name, effort):
        whole = load_design(name, effort)
        parts = {key: change(key, part) for key, part in whole.parts.items()}
        return whole.model_copy(update={"parts": {key: part for key, part in parts.items() if part}})

    with patch("cohortbench.plan.studies.load_design", load):
        return study_results(folder, datasets_section, design=design, **study)[1]


def some_cells(folder, design, parts, selectors, classifiers, datasets_section=None, **study):
    """The `Rerun` of the named parts and methods, at full effort."""

    def change(key, part):
        grids = []
        for grid in part.grids:
            kept = {
                "selectors": [
                    each for each in grid.selectors if expand("selector", each)[0].name in selectors
                ],
                "classifiers": [
                    each for each in grid.classifiers if expand("classifier", each)[0].label in classifiers
                ],
            }
            grids += [grid.model_copy(update=kept)] * all(kept.values())
        return part.model_copy(update={"grids": grids}) if key in parts else None

    return reruns(run(folder, design, change, datasets_section, effort="full", **study))[0]


def smaller(key, part):
    """Every cell, on fewer splits."""
    by = part.validation
    fewer = {"folds": 2, "repeats": 2 if by.holdout and not by.nested else 1}
    return part.model_copy(update={"validation": by.model_copy(update=fewer)})


def exhibits(results):
    """By name, without the dataset's. They go through a pickle, as on their way to `export`'s workers."""
    return {each.name.partition("-")[2]: pickle.loads(pickle.dumps(each)) for each in paper_exhibits(results)}


def records(table):
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]

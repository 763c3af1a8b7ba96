"""Fitting a cell to one training set, and predicting the splits that it serves.

This module and all that it imports are in every cell's key, so it imports nothing that only schedules, stores
or measures.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.engine.pipeline import Pipeline, Preprocessed, SplitCohort, preprocess, score
from cohortbench.methods.base import Selection
from cohortbench.methods.learner import Learner
from cohortbench.methods.sharing import FitLog, logging_fits
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class FitFacts:
    """What a score file says of the fit to an outer training set."""

    features: Any  # the names of the cohort's columns that were kept, or "all"
    feature_count: int
    training_rows: int
    training_prevalence: float
    fitted_prevalence: float
    tuned: int | None  # the position of the chosen candidate
    curve: list[list[float]] | None
    selection: tuple[list[str], Selection] | None  # of the first outer split, with the names of its columns


@dataclass(frozen=True, eq=False)
class FoldOutput:
    scores: list[Floats]  # for each split that the training set serves
    fit_log: FitLog
    facts: FitFacts | None


def fit_training(split_cohort: SplitCohort, at: int, pipeline: Pipeline) -> FoldOutput:
    splits = split_cohort.splits
    tests = [split.test for split in splits.served_by[at]]
    with logging_fits() as fit_log:
        preprocessed = preprocess(split_cohort, splits.trainings[at], pipeline)
        together = score(preprocessed, pipeline.learner, split_cohort.tests[at])
    if not np.isfinite(together).all():
        raise ValueError("The model gave scores that are not finite numbers.")
    facts = _facts(split_cohort, at, pipeline, preprocessed) if at in splits.outer_trainings else None
    return FoldOutput(np.split(together, np.cumsum(list(map(len, tests))))[:-1], fit_log, facts)


def _facts(split_cohort: SplitCohort, at: int, pipeline: Pipeline, preprocessed: Preprocessed) -> FitFacts:
    learner, train, selection = pipeline.learner, preprocessed.train, preprocessed.selection
    names, kept = split_cohort.cohort.names, np.sort(preprocessed.order[selection.columns])
    shown = at == split_cohort.splits.outer[0].training and (
        selection.scores is not None or selection.details
    )
    bare = Selection(selection.columns, None, selection.scores, selection.details)
    return FitFacts(
        "all" if len(kept) == len(names) else [names[column] for column in kept],
        train.width,
        len(train),
        train.prevalence,
        _fitted_prevalence(learner, train),
        learner.candidates.index(learner.chosen(train)) if len(learner.candidates) > 1 else None,
        selection.details.get("curve"),
        ([names[column] for column in preprocessed.order], bare) if shown else None,
    )


def _fitted_prevalence(learner: Learner, train: Table) -> float:
    share = learner.resampled(train).prevalence
    # With one outcome or no column, the classifier is not called.
    return 0.5 if learner.can("balances") and train.width and 0 < share < 1 else share

"""A cell's pipeline on one training set: impute, select, resample, fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.config.protocol import Protocol, Thinning
from cohortbench.engine.arrangement import Arrangement, arrange
from cohortbench.engine.splits import Splits, Training, make_splits
from cohortbench.methods import stages
from cohortbench.methods.base import (
    Classifier,
    Imputation,
    Imputed,
    Imputer,
    Model,
    Prepared,
    Selection,
    Selector,
    mean_by_row,
)
from cohortbench.methods.build import build, build_learner
from cohortbench.methods.learner import Learner
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from cohortbench.specs.choices import Choice

Select = Callable[[Table, Selector, Training], Selection]


@dataclass(frozen=True, eq=False)
class SplitCohort:
    """A cohort under a protocol: what cells must have in common to share any stage."""

    cohort: Cohort
    protocol: Protocol

    @cached_property
    def splits(self) -> Splits:
        return make_splits(self.cohort, self.protocol)

    @cached_property
    def tests(self) -> list["TestRows"]:
        """For each training set, the rows of all the splits that it serves."""
        return [
            TestRows(self.cohort, np.concatenate([each.test for each in served]))
            for served in self.splits.served_by
        ]


@dataclass(frozen=True)
class Pipeline:
    imputation: Imputation
    selector: Selector
    learner: Learner
    select: Select  # how selections are obtained, which may be from disk

    @classmethod
    def of(
        cls, choices: tuple[Choice, Choice, Choice], protocol: Protocol, select: Select | None = None
    ) -> "Pipeline":
        selector, classifier, resampling = choices
        imputation = build(protocol.imputation)
        learner = build_learner(classifier, resampling, blanks=imputation.can("missing"))
        return cls(imputation, build(selector), learner, select or _select)


@dataclass(frozen=True, eq=False)
class Preprocessed:
    """A training set after imputation and selection, and how other rows are brought into its columns."""

    train: Table
    needed: Ints  # the cohort's columns that `arrangement` reads
    arrangement: Arrangement
    imputer: Imputer | None
    order: Ints  # the cohort's columns, as the selector saw them
    selection: Selection


@dataclass(frozen=True, eq=False)
class TestRows:
    """Rows to be scored. Each set of them is prepared once for all the cells that select alike."""

    cohort: Cohort
    rows: Ints


def preprocess(split_cohort: SplitCohort, training: Training, pipeline: Pipeline) -> Preprocessed:
    protocol, methods = split_cohort.protocol, (pipeline.imputation, pipeline.selector, pipeline.select)
    if protocol.selects_once:
        everyone = split_cohort.splits.development
        done = _preprocessed(split_cohort, everyone, *methods)
        train = done.train.rows(everyone.rows.searchsorted(training.rows))
        done = replace(done, train=replace(train, seed=training.seed))
    else:
        done = _preprocessed(split_cohort, training, *methods)
    thinning = protocol.as_published and protocol.as_published.thin
    return replace(done, train=_thinned(done.train, thinning)) if thinning else done


def fit_model(preprocessed: Preprocessed, learner: Learner) -> Model:
    """The whole pipeline as one model of the columns that it needs."""
    model, selection = stages.fit(preprocessed.train, learner), preprocessed.selection
    model = Prepared(selection, model) if selection.projection else model
    return Prepared(
        preprocessed.arrangement, Imputed(preprocessed.imputer, model) if preprocessed.imputer else model
    )


def score(preprocessed: Preprocessed, learner: Learner, rows: TestRows) -> Floats:
    """What `fit_model` gives these rows, with every stage shared that can be."""
    train, (test, owners) = preprocessed.train, _test_table(rows, preprocessed)
    if learner.calibrate != "none":
        return mean_by_row(_scores(train, learner, test), owners)
    # Keyed by the resampled rows, one fit serves every cut-off and every ratio that gives the same labels.
    return mean_by_row(_scores(learner.resampled(train), learner.chosen(train), test), owners)


def _select(train: Table, selector: Selector, training: Training) -> Selection:
    return stages.select(train, selector)


@shared
def _imputed(
    split_cohort: SplitCohort, training: Training, imputation: Imputation | None
) -> tuple[Arrangement, Imputer | None, Table]:
    arrangement, train = arrange(split_cohort.cohort, training)
    return (arrangement, *imputation.impute(train)) if imputation else (arrangement, None, train)


@shared
def _preprocessed(
    split_cohort: SplitCohort, training: Training, imputation: Imputation, selector: Selector, select: Select
) -> Preprocessed:
    arrangement, imputer, train = _imputed(
        split_cohort, training, None if imputation.can("missing") else imputation
    )
    selection = select(train, selector, training)
    if selection.projection is not None and imputer is None:
        # New columns cannot be made from blanks.
        arrangement, imputer, train = _imputed(split_cohort, training, imputation)
    columns = split_cohort.cohort.columns
    if always := [at for at, column in enumerate(arrangement.order) if columns[column].always_keep]:
        selection = replace(selection, columns=np.union1d(selection.columns, always).astype(np.int64))
    read = np.arange(train.width) if selection.projection else selection.columns
    needed, narrowed = arrangement.of_columns(read)
    imputer = imputer and imputer.of_columns(read)
    return Preprocessed(
        stages.selected(train, selection), needed, narrowed, imputer, arrangement.order, selection
    )


@shared
def _test_table(test: TestRows, preprocessed: Preprocessed) -> tuple[Table, Ints | None]:
    """Their outcomes never enter a stage."""
    x, needed, train = test.cohort.x[test.rows], preprocessed.needed, preprocessed.train
    x = preprocessed.arrangement.apply(x if len(needed) == x.shape[1] else x.take(needed, axis=1))
    x, owners = preprocessed.imputer.versions(x) if preprocessed.imputer else (x, None)
    x = preprocessed.selection.apply(x) if preprocessed.selection.projection else x
    return Table(x, Outcome(np.zeros(len(x), dtype=np.int64)), train.levels, train.ordinal), owners


@shared
def _scores(train: Table, classifier: Classifier, test: Table) -> Floats:
    return stages.fit_and_score(train, classifier, test.x)


def _thinned(train: Table, thinning: Thinning) -> Table:
    events, others = np.flatnonzero(train.y == 1), np.flatnonzero(train.y == 0)
    wanted = max(round(len(others) * thinning.share / (1 - thinning.share)), thinning.at_least)
    return train.rows(np.union1d(others, train.random("thinning").permutation(events)[:wanted]))

"""A cell's pipeline on one training set: impute, select, treat, fit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.arrangement import Arrangement, arrange
from cohortbench.engine.splits import Splits, Training, make_splits
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Model, Prepared, Selection, Selector, Transform
from cohortbench.methods.build import build, build_learner
from cohortbench.methods.imputation import Imputer, impute
from cohortbench.methods.learner import Learner
from cohortbench.methods.sharing import Memo, shared
from cohortbench.methods.table import Floats, Table
from cohortbench.plan.batches import memo_megabytes
from cohortbench.plan.cells import Cell
from cohortbench.plan.protocol import Protocol, Thinning

Select = Callable[[Table, Selector, Training], Selection]


@dataclass(frozen=True, eq=False)
class Setting:
    """A cohort under a protocol: what cells must have in common to share any stage."""

    cohort: Cohort
    protocol: Protocol

    @cached_property
    def splits(self) -> Splits:
        return make_splits(self.cohort, self.protocol)


@dataclass(frozen=True)
class Pipeline:
    selector: Selector
    learner: Learner
    select: Select  # how selections are obtained, which may be from disk

    @classmethod
    def of(cls, cell: Cell, select: Select | None = None) -> "Pipeline":
        learner = build_learner(cell.classifier, cell.resampling, blanks=cell.protocol.impute == "none")
        return cls(build(cell.selector), learner, select or _select)


@dataclass(frozen=True, eq=False)
class Front(Transform):
    """From a cohort's columns to the ones that the classifier sees."""

    arrangement: Arrangement
    imputer: Imputer | None
    selection: Selection

    def apply(self, x: Floats) -> Floats:
        x = self.arrangement.apply(x)
        return self.selection.apply(x if self.imputer is None else self.imputer.apply(x))


def memo_for(cohorts: Iterable[Cohort]) -> Memo:
    largest = max((cohort.x.nbytes for cohort in cohorts), default=0)
    return Memo(round(memo_megabytes(largest / 2**20) * 2**20))


def fit_front(setting: Setting, training: Training, pipeline: Pipeline) -> tuple[Front, Table]:
    """Imputation and selection, and the training rows after them."""
    flaws = setting.protocol.as_published
    if not setting.protocol.selects_once:
        front, train = _front(setting, training, pipeline.selector, pipeline.select)
    else:
        everyone = setting.splits.development
        front, train = _front(setting, everyone, pipeline.selector, pipeline.select)
        train = replace(train.rows(everyone.rows.searchsorted(training.rows)), seed=training.seed)
    return front, _thinned(train, flaws.thin) if flaws and flaws.thin else train


def fit_model(setting: Setting, training: Training, pipeline: Pipeline) -> Model:
    """The whole pipeline as one model of the cohort's columns."""
    front, train = fit_front(setting, training, pipeline)
    return Prepared(front, stages.fit(train, pipeline.learner))


def score(train: Table, learner: Learner, x: Floats) -> Floats:
    """The scores that the learner, fitted to `train`, gives to new rows."""
    # The outcomes of test rows never enter a stage.
    test = Table(x, np.zeros(len(x), dtype=np.int64), train.levels, train.ordinal)
    if learner.calibrate != "none":
        return _scores(train, learner, test)
    # Keyed by the treated rows, one fit serves every cut-off and every ratio that gives the same labels.
    return _scores(learner.treated(train), learner.chosen(train), test)


def _select(train: Table, selector: Selector, training: Training) -> Selection:
    return stages.select(train, selector)


@shared
def _imputed(setting: Setting, training: Training, fill: bool) -> tuple[Arrangement, Imputer | None, Table]:
    arrangement, train = arrange(setting.cohort, training)
    if not fill:
        return arrangement, None, train
    how = setting.protocol.impute
    return arrangement, *impute(train, "median" if how == "none" else how)


@shared
def _front(setting: Setting, training: Training, selector: Selector, select: Select) -> tuple[Front, Table]:
    arrangement, imputer, train = _imputed(setting, training, setting.protocol.impute != "none")
    selection = select(train, selector, training)
    if selection.projection is not None and imputer is None:
        # New columns cannot be made from blanks.
        arrangement, imputer, train = _imputed(setting, training, True)
    always = [at for at, column in enumerate(arrangement.order) if setting.cohort.columns[column].always_keep]
    if always:
        selection = replace(selection, columns=np.union1d(selection.columns, always).astype(np.int64))
    return Front(arrangement, imputer, selection), stages.selected(train, selection)


@shared
def _scores(train: Table, classifier: Classifier, test: Table) -> Floats:
    return stages.fit_and_score(train, classifier, test.x)


def _thinned(train: Table, thinning: Thinning) -> Table:
    events, others = np.flatnonzero(train.y == 1), np.flatnonzero(train.y == 0)
    wanted = max(round(len(others) * thinning.share / (1 - thinning.share)), thinning.at_least)
    return train.rows(np.union1d(others, train.random("thinning").permutation(events)[:wanted]))

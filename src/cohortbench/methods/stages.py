"""The one way to run a method: size limits, blanks and degenerate tables are handled here, once."""

from dataclasses import replace

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import (
    Classifier,
    Constant,
    Method,
    Model,
    Prepared,
    Resampling,
    Sampler,
    Selection,
    Selector,
    Skip,
)
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.sharing import note, shared
from cohortbench.methods.table import Table


def readable(train: Table, method: Method) -> Table:
    """The table as the method can take it. Skips one that is past the method's size limit."""
    spec, train = method.spec, _with_its_outcome(train, method)
    if spec and spec.max_rows and len(train) > spec.max_rows:
        raise Skip(f"This method takes at most {spec.max_rows:,} training rows; there are {len(train):,}.")
    return impute(train)[1] if train.has_blanks and not method.can("missing") else train


def _with_its_outcome(train: Table, method: Method) -> Table:
    if train.outcome.kind in method.outcomes:
        return train
    if train.outcome.kind == "binary":
        raise Skip(
            "This classifier needs each patient's follow-up: a dataset with `time` and `horizon`, and no "
            "resampling or search around it."
        )
    return at_horizon(train, method.can("weights"))


@shared
def at_horizon(train: Table, weighted: bool) -> Table:
    """The patients whose state is known. For a method without weights, each as often as they weigh."""
    known = train.relabelled(train.y).rows(np.flatnonzero(train.outcome.known))
    return known if weighted or known.weights is None else known.repeated(known.weights, "censoring")


@shared
def select(train: Table, selector: Selector) -> Selection:
    return selector.select(readable(train, selector))


@shared
def selected(train: Table, selection: Selection) -> Table:
    """The training rows in the columns of a selection."""
    if selection.projection is None:
        return train if len(selection.columns) == train.width else train.columns(selection.columns)
    x = selection.apply(train.x)
    made = (0, x.shape[1] - len(selection.columns))
    levels, ordinal = train.levels[selection.columns], train.ordinal[selection.columns]
    return replace(train, x=x, levels=np.pad(levels, made), ordinal=np.pad(ordinal, made))


@shared
def _sampled(train: Table, sampler: Sampler) -> Table:
    return sampler.resample(readable(train, sampler))


def resample(train: Table, resampling: Resampling, classifier: Classifier) -> Table:
    if train.width == 0 or train.y.min() == train.y.max():
        return train
    if isinstance(resampling, Sampler):
        return _sampled(train, resampling)
    return resampling.prepare(readable(train, resampling), classifier)


@shared
def fit(train: Table, classifier: Classifier) -> Model:
    """The fitted model. If the classifier takes no blanks, neither does it: see `fit_and_score`."""
    train = _with_its_outcome(train, classifier)
    if train.weights is not None and train.outcome.kind == "binary" and not classifier.can("weights"):
        raise Skip("The classifier takes no row weights.")
    if train.y.min() == train.y.max():
        how_often = "always" if train.y[0] else "never"
        note(f"Every training row has the same label, so the model {how_often} predicts the event.")
        return _constant(train, classifier)
    if train.width == 0:
        note("No column was kept, so the model gives every patient the same score.")
        return _constant(train, classifier)
    return classifier.fit(readable(train, classifier))


def fit_for_blanks(train: Table, classifier: Classifier) -> Model:
    """The fitted model, made to score rows with blanks whatever the classifier."""
    model = fit(train, classifier)
    return model if classifier.can("missing") else Prepared(impute(train)[0], model)


def fit_and_score(train: Table, classifier: Classifier, x: Floats) -> Floats:
    return (fit_for_blanks if np.isnan(x).any() else fit)(train, classifier).score(x)


def _constant(train: Table, classifier: Classifier) -> Constant:
    return Constant(train.prevalence if classifier.can("probabilities") else 2 * train.prevalence - 1)

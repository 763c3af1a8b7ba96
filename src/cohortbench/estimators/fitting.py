"""What the three kinds of estimator do alike: read the training rows, fill blanks and pass on notes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import ClassifierTags, check_random_state

from cohortbench.arrays import Flags, Floats
from cohortbench.errors import ConfigError
from cohortbench.estimators.frames import Header
from cohortbench.estimators.outcomes import read_groups, read_labels
from cohortbench.estimators.parameters import Parameters
from cohortbench.methods.base import Imputation, Imputer, Method
from cohortbench.methods.build import build
from cohortbench.methods.own import verify
from cohortbench.methods.sharing import logging_fits
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from cohortbench.specs.choices import Choice, choose
from cohortbench.specs.declare import Option, whole, word

IMPUTE = word("auto", "How blanks are filled", ("auto", "draw", "median", "mean", "mode", "none"))
POSITIVE = Option("word", None, "The label of the event; by default the later in sorted order")
SEED = whole(0, "The seed of every random draw", low=0)


class Estimator(Parameters):
    def _extras(self) -> dict[str, Option]:
        return {"positive": POSITIVE, "impute": IMPUTE, "random_state": SEED}

    def _choices(self) -> list[Choice]:
        """The method, followed by any that the estimator runs it with."""
        return [self._choice()]

    def checked(self) -> Self:
        """The estimator, unless a name or an option is wrong."""
        self._verified()
        return self

    def _verified(self) -> list[Choice]:
        for choice in (choices := self._choices()):
            verify(choice)
        try:
            IMPUTE.checked(self.impute)
        except ConfigError as error:
            raise ConfigError(f"impute: {error}") from None
        return choices

    def _table(self, choices: list[Choice], rows: Any, y: Any, groups: Any) -> Table:
        """Learn the header and the labels, and code the rows."""
        for learned in [key for key in vars(self) if key.endswith("_")]:
            delattr(self, learned)
        resamplings = [each for each in _family(choices) if each.axis == "resampling" and each.name != "none"]
        header = Header.of(rows)
        x = header.coded(rows)
        costs = any(each.options.get("ratio") for each in resamplings)
        self._labels, events = read_labels(y, len(x), self.positive, costs)
        self._header, self.n_features_in_ = header.with_typical(x), x.shape[1]
        if header.names is not None and header.names.inferred_type == "string":
            self.feature_names_in_ = header.names.to_numpy(dtype=object)
        invents = any(each.name in ("rose", "smote") or each.is_own for each in resamplings)
        ordinal = header.ordinal | (_two_valued(x) & (header.levels == 0)) if invents else header.ordinal
        return Table(
            x, Outcome(events), header.levels, ordinal, self._seed(), groups=read_groups(groups, len(x))
        )

    def _seed(self) -> int:
        given = self.random_state
        return int(given if isinstance(given, Integral) else check_random_state(given).randint(2**31 - 1))

    def _imputed(self, choices: list[Choice], train: Table, method: Method) -> tuple[Imputer | None, Table]:
        """The training rows with blanks filled, unless the method is to see them."""
        # Where a blank is can give the outcome away, so a method that can learn from that must be asked to.
        might = (each for each in _family(choices) if "reads_blanks" in each.spec.abilities)
        reads_blanks = any(build(each).can("reads_blanks") for each in might)
        if self.impute == "none" or (self.impute == "auto" and method.can("missing") and not reads_blanks):
            return None, train
        return self._imputation().impute(train)

    def _imputation(self) -> Imputation:
        """Only a classifier can average over several draws."""
        usual = "draw" if self.axis == "classifier" else "median"
        return build(choose("imputation", usual if self.impute in ("auto", "none") else self.impute))

    @contextmanager
    def _noting(self) -> Iterator[None]:
        """What a cell would list as its warnings becomes Python warnings, and `notes_`."""
        with logging_fits() as fit_log:
            yield
        self.notes_ = list(fit_log.notes)
        for message in self.notes_:
            warnings.warn(message, stacklevel=4)

    def __sklearn_is_fitted__(self) -> bool:
        return "notes_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = replace(tags.input_tags, allow_nan=True, string=True)
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


def _family(choices: list[Choice]) -> list[Choice]:
    return [each for choice in choices for each in choice.family()]


def _two_valued(x: Floats) -> Flags:
    """Columns such as sex coded 0 and 1, for which resampling must not invent a third value."""
    candidates = np.arange(x.shape[1])
    for rows in (x[:32], x):  # the first rows rule out nearly every measurement
        values = rows[:, candidates]
        inside = (values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))
        candidates = candidates[~inside.any(axis=0)]
    return np.isin(np.arange(x.shape[1]), candidates)

"""What a selector, a classifier and a way of resampling are, and what they return."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pkgutil import resolve_name
from typing import Any, Self, TypedDict

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.formula import Formula, Mean
from cohortbench.methods.sums import NoFormula, Sums
from cohortbench.methods.table import Table
from cohortbench.specs import REGISTRY
from cohortbench.specs.declare import Ability, OutcomeKind, Spec

_SPECS = {f"cohortbench.methods.{s.target}": s for specs in REGISTRY.values() for s in specs.values()}


def loaded(target: str | None) -> Any:
    """What a spec or an option names. It is imported only now, so only the cells that run it depend on it."""
    return resolve_name(f"cohortbench.methods.{target}")


class Skip(ValueError):
    """The method does not apply to these rows. The cell is skipped with this reason; it has not failed."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """Something learned from training rows. It is plain data, so that it can be saved without pickle.

    Fields hold arrays, scalars, text, bytes, other `Fitted` values and tuples of these. A class that holds
    a library's object overrides `state` and `restore`. To be saved, a class needs a tag in `models/tags.py`;
    the keys of its state are then part of the model format, and its name and module are not.
    """

    def state(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        return cls(**state)


class Model(Fitted, ABC):
    @abstractmethod
    def score(self, x: Floats) -> Floats:
        """P(event) for each row or, from a classifier without probabilities, a margin."""

    def formula(self, given: Sums) -> Formula:
        """`score` written out, where `given` says what its columns hold."""
        raise NoFormula


class Transform(Fitted, ABC):
    @abstractmethod
    def apply(self, x: Floats) -> Floats:
        """The rows in their new columns."""

    def rows_at_once(self, width: int) -> int | None:
        """A limit, if it makes rows of this width far wider."""
        return None

    def makes(self, given: Sums) -> Sums:
        """`apply` written out, where `given` says what its columns hold."""
        raise NoFormula


@dataclass(frozen=True, eq=False)
class Steps(Transform):
    steps: tuple[Transform, ...]

    def apply(self, x: Floats) -> Floats:
        for step in self.steps:
            x = step.apply(x)
        return x

    def makes(self, given: Sums) -> Sums:
        for step in self.steps:
            given = step.makes(given)
        return given


class Imputer(Transform):
    """Fills blanks, and leaves the columns as they are. `apply` gives one version of each row."""

    def makes(self, given: Sums) -> Sums:
        return given

    @property
    @abstractmethod
    def candidates(self) -> Floats:
        """A rising line for each column, of the values that a blank can become."""

    @abstractmethod
    def of_columns(self, columns: Ints) -> Self:
        """For rows that have only these columns, which are in rising order."""

    def versions(self, x: Floats) -> tuple[Floats, Ints | None]:
        """Filled rows and, if a row can have several, the row that each is a version of."""
        return self.apply(x), None


def mean_by_row(scores: Floats, owners: Ints | None) -> Floats:
    """Over the versions that an imputer gave."""
    return scores if owners is None else np.bincount(owners, scores) / np.bincount(owners)


@dataclass(frozen=True, eq=False)
class Constant(Model):
    value: float

    def score(self, x: Floats) -> Floats:
        return np.full(len(x), self.value)


@dataclass(frozen=True, eq=False)
class Prepared(Model):
    """A model behind a transform, such as imputation or encoding."""

    transform: Transform
    model: Model

    def score(self, x: Floats) -> Floats:
        if (step := self.transform.rows_at_once(x.shape[1])) is None or len(x) <= step:
            return self.model.score(self.transform.apply(x))
        return np.concatenate([self.score(x[at : at + step]) for at in range(0, len(x), step)])

    def formula(self, given: Sums) -> Formula:
        return self.model.formula(self.transform.makes(given))


@dataclass(frozen=True, eq=False)
class Imputed(Model):
    """A model that is given rows without blanks."""

    imputer: Imputer
    model: Model

    def score(self, x: Floats) -> Floats:
        filled, owners = self.imputer.versions(x)
        return mean_by_row(self.model.score(filled), owners)

    def formula(self, given: Sums) -> Formula:
        return self.model.formula(given).then(Mean())


class SelectionDetails(TypedDict, total=False):
    """What figures show of a selection, as JSON values. Columns are referred to by position."""

    curve: list[list[float]]  # a search's inner score at each size
    history: list[float]  # the best inner score of each generation
    variance: list[float]  # the share of each principal component
    decisions: list[str]  # Boruta's, for each column
    shadow_max: float
    linkage: list[list[float]]  # the dendrogram, as SciPy has it
    leaves: list[int]
    clusters: list[int]  # for each column
    removed: list[int]  # in the order of their elimination
    p_values: list[float | None]  # for each column


@dataclass(frozen=True, eq=False)
class Selection(Transform):
    """The columns that a selector keeps, in ascending order, and any new numeric ones that it makes.

    `scores` has one value per original column, higher for better.
    """

    columns: Ints
    projection: Transform | None = None
    scores: Floats | None = None
    details: SelectionDetails = field(default_factory=SelectionDetails)

    def apply(self, x: Floats) -> Floats:
        kept = x.take(self.columns, axis=1)
        return kept if self.projection is None else np.hstack([kept, self.projection.apply(x)])

    def makes(self, given: Sums) -> Sums:
        return [
            *(given[at] for at in self.columns),
            *(self.projection.makes(given) if self.projection else ()),
        ]

    def state(self) -> dict[str, Any]:
        return {"columns": self.columns, "projection": self.projection}


class Method:
    """Subclasses are frozen dataclasses of their options, so that equal methods share their work.

    Random draws come from `Table.random` or `Table.seed_for`. Call one method from another through
    `stages`, which handles blanks, size limits and one-class tables, and shares the result.
    """

    @property
    def spec(self) -> Spec | None:
        return _SPECS.get(f"{type(self).__module__}:{type(self).__name__}")

    @property
    def outcomes(self) -> tuple[OutcomeKind, ...]:
        return self.spec.outcomes if self.spec else ("binary",)

    def can(self, ability: Ability) -> bool:
        return self.spec is not None and ability in self.spec.abilities


class Classifier(Method, ABC):
    @abstractmethod
    def fit(self, train: Table) -> Model:
        """Learn from rows of both outcomes and at least one column."""

    @property
    def cut(self) -> float:
        """The score above which the event is predicted."""
        return 0.5 if self.can("probabilities") else 0.0

    def importance(self, train: Table) -> Floats | None:
        """The classifier's own measure of each original column's worth, if it has one."""
        return None

    def out_of_bag(self, train: Table) -> Floats | None:
        """Held-out scores for the training rows, if one fit gives them."""
        return None


class Selector(Method, ABC):
    @abstractmethod
    def select(self, train: Table) -> Selection: ...


class Imputation(Method, ABC):
    @abstractmethod
    def impute(self, train: Table) -> tuple[Imputer, Table]:
        """What was learned from the training rows, and those rows without blanks."""


class Resampling(Method, ABC):
    """A way of handling imbalance: it changes the training rows, their weights or labels, or the cut-off."""

    def cut(self, probabilities: bool) -> float:
        """The score above which the event is predicted, for probabilities or for margins."""
        return 0.5 if probabilities else 0.0

    @abstractmethod
    def prepare(self, train: Table, classifier: Classifier) -> Table:
        """The rows that the classifier is to learn from."""


class Sampler(Resampling):
    """Resampling that looks at the rows alone, so that one result serves every classifier."""

    @abstractmethod
    def resample(self, train: Table) -> Table: ...

    def prepare(self, train: Table, classifier: Classifier) -> Table:
        return self.resample(train)

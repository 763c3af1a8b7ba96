"""What a selector, a classifier and a treatment of imbalance are, and what they return."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from cohortbench.methods.table import Floats, Ints, Table
from cohortbench.plan.specs import REGISTRY
from cohortbench.plan.specs.declare import Ability, Spec

_SPECS = {f"cohortbench.methods.{s.target}": s for specs in REGISTRY.values() for s in specs.values()}


class Skip(ValueError):
    """The method does not apply to these rows. The cell is skipped with this reason; it has not failed."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """Something learned from training rows. It is plain data, so that it can be saved without pickle.

    Fields hold arrays, scalars, text, bytes, other `Fitted` values and tuples of these. A class that holds
    a library's object overrides `state` and `restore`. Class and field names are part of the model format.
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


class Transform(Fitted, ABC):
    @abstractmethod
    def apply(self, x: Floats) -> Floats:
        """The rows in their new columns."""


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
        return self.model.score(self.transform.apply(x))


@dataclass(frozen=True, eq=False)
class Selection(Transform):
    """The columns that a selector keeps, in ascending order, and any new numeric ones that it makes.

    `scores` has one value per original column, higher for better. `details` holds JSON values for figures,
    in which columns are referred to by position.
    """

    columns: Ints
    projection: Transform | None = None
    scores: Floats | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def apply(self, x: Floats) -> Floats:
        kept = x.take(self.columns, axis=1)
        return kept if self.projection is None else np.hstack([kept, self.projection.apply(x)])


class Method:
    """Subclasses are frozen dataclasses of their options, so that equal methods share their work.

    Random draws come from `Table.random` or `Table.seed_for`. Call one method from another through
    `stages`, which handles blanks, size limits and one-class tables, and shares the result.
    """

    @property
    def spec(self) -> Spec | None:
        return _SPECS.get(f"{type(self).__module__}:{type(self).__name__}")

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


class Treatment(Method, ABC):
    """A way of handling imbalance: it changes the training rows, their weights or labels, or the cut-off."""

    def cut(self, probabilities: bool) -> float:
        """The score above which the event is predicted, for probabilities or for margins."""
        return 0.5 if probabilities else 0.0

    @abstractmethod
    def prepare(self, train: Table, classifier: Classifier) -> Table:
        """The rows that the classifier is to learn from."""


class Resampler(Treatment):
    """A treatment that looks at the rows alone, so that one result serves every classifier."""

    @abstractmethod
    def resample(self, train: Table) -> Table: ...

    def prepare(self, train: Table, classifier: Classifier) -> Table:
        return self.resample(train)

"""A column inside a pipeline, or a model's score, written out in the patient's own columns and units."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from cohortbench.arrays import Floats

# A leaf's value, or an input's position, a threshold, and the trees for below it and for the rest.
Tree = float | tuple[int, float, "Tree", "Tree"]


class NoFormula(Exception):
    """A step of the model cannot be written out."""


@dataclass(frozen=True, eq=False)
class Term:
    """A function of `source`: a patient's column by position, or a component made from several.

    - `line`: the one number in `values` times the source
    - `levels`: `values` has one for each level, and NaN for a level that the training rows lacked
    - `curve`: straight lines through `values` at `knots`, and flat beyond them
    - `cubes`: each of `values` times the cube of how far the source is above its knot, in spans of the knots
    """

    source: "int | Sum"
    shape: Literal["line", "levels", "curve", "cubes"]
    values: Floats
    knots: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False)
class Product:
    weight: float
    factors: tuple["Sum", "Sum"]


@dataclass(frozen=True, eq=False)
class Boosting:
    """`weight` times the sum over `boosters` of a starting value plus its trees, in single precision."""

    weight: float
    inputs: "Sums"
    boosters: tuple[tuple[float, list[Tree]], ...]


@dataclass(frozen=True, eq=False)
class Sum:
    intercept: float = 0.0
    terms: tuple[Term, ...] = ()
    interactions: tuple[Product | Boosting, ...] = ()

    @classmethod
    def of_column(cls, at: int, levels: int = 0) -> Self:
        """A number or, if it has `levels`, the position of its level."""
        term = Term(at, "levels", np.arange(float(levels))) if levels else Term(at, "line", np.ones(1))
        return cls(0.0, (term,))

    @classmethod
    def weighted(cls, sums: "Sums", weights: Iterable[float], intercept: float = 0.0) -> Self:
        """With like terms gathered."""
        terms: dict[object, Term] = {}
        interactions: list[Product | Boosting] = []
        for each, weight in zip(sums, weights, strict=True):
            intercept += weight * each.intercept
            interactions += [replace(part, weight=weight * part.weight) for part in each.interactions]
            for term in each.terms:
                like = terms.get(key := (term.source, term.shape, term.knots.tobytes()))
                values = weight * term.values + (like.values if like else 0.0)
                terms[key] = Term(term.source, term.shape, values, term.knots)
        return cls(float(intercept), tuple(terms.values()), tuple(interactions))

    def scaled(self, factor: float, shift: float = 0.0) -> "Sum":
        return Sum.weighted([self], [factor], shift)

    def from_first_levels(self) -> "Sum":
        """The same sum, in which each column's first level adds 0."""
        firsts = [
            next(iter(term.values[~np.isnan(term.values)]), 0.0) if term.shape == "levels" else 0.0
            for term in self.terms
        ]
        terms = (
            replace(term, values=term.values - first) for term, first in zip(self.terms, firsts, strict=True)
        )
        return Sum(float(self.intercept + sum(firsts)), tuple(terms), self.interactions)

    def by_level(self, function: Callable[[Floats], Floats]) -> "Sum":
        """A function of a column that has levels."""
        [term] = self.terms
        known, values = ~np.isnan(term.values), term.values + self.intercept
        values[known] = function(values[known])
        return Sum(0.0, (replace(term, values=values),))

    def curve(self, knots: Floats, values: Floats) -> "Sum":
        if self._has_levels:
            return self.by_level(lambda codes: np.interp(codes, knots, values))
        return Sum(0.0, (Term(self._source, "curve", values, knots),))

    def cubes(self, knots: Floats, values: Floats) -> "Sum":
        if self._has_levels:
            return self.by_level(
                lambda codes: ((codes[:, None] - knots).clip(min=0) / np.ptp(knots)) ** 3 @ values
            )
        return Sum(0.0, (Term(self._source, "cubes", values, knots),))

    @property
    def _has_levels(self) -> bool:
        return [term.shape for term in self.terms] == ["levels"]

    @property
    def _source(self) -> "int | Sum":
        plain = [(term.shape, *term.values) for term in self.terms] == [("line", 1)] and not self.intercept
        return self.terms[0].source if plain else self


Sums = Sequence[Sum]

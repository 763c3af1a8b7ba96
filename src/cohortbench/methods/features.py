"""The columns inside a pipeline, by name."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    """Holds (`name` - `centre`) / `spread`. `sources` are the patient's own columns that it is made from."""

    name: str
    sources: frozenset[str]
    levels: tuple[str, ...] = ()  # of a column that holds codes
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of_column(cls, name: str, levels: Sequence[str] = ()) -> "Feature":
        return cls(name, frozenset({name}), tuple(levels))

    @classmethod
    def made_from(cls, given: "Features", name: str) -> "Feature":
        return cls(name, frozenset().union(*(each.sources for each in given)))


Features = Sequence[Feature]


@dataclass(frozen=True)
class Terms:
    """Log odds, or a margin, as `intercept` plus each coefficient times its feature in original units."""

    intercept: float
    coefficients: tuple[tuple[Feature, float], ...]

    @classmethod
    def linear(cls, given: Features, coefficients: Sequence[float], intercept: float) -> "Terms":
        slopes = [(each, float(value / each.spread)) for each, value in zip(given, coefficients, strict=True)]
        return cls(float(intercept - sum(each.centre * slope for each, slope in slopes)), tuple(slopes))

    def scaled(self, factor: float, shift: float) -> "Terms":
        slopes = tuple((each, factor * slope) for each, slope in self.coefficients)
        return Terms(factor * self.intercept + shift, slopes)

"""How a method declares its name, options and abilities without being imported."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from cohortbench.errors import ConfigError, unknown

Axis = Literal["selector", "classifier", "resampling", "imputation"]
GRID_AXES: tuple[Axis, ...] = ("selector", "classifier", "resampling")
OutcomeKind = Literal["binary", "follow-up"]
Ability = Literal[
    "probabilities",  # a classifier's scores are P(event); without it they are margins, cut at 0
    "risks",  # ... that can be taken at face value, unlike votes, so a saved model needs no recalibration
    "weights",  # a method honours `Table.weights`
    "counts",  # ... and a whole weight gives the same model as repeating the row, so bags can be smaller
    "codes",  # makes no indicators of a column of many levels in a tall table
    "missing",  # takes blanks itself; every other method is handed imputed rows
    "reads_blanks",  # ... and can learn from where they are, so it only sees them when asked to
    "keeps_rows",  # the fitted model embeds patient rows
    "sums",  # a classifier whose log odds are a sum of one term for each column
    "balances",  # a classifier that resamples by itself, so that its scores are for a prevalence of a half
    "leaves_rows",  # resampling that hands the classifier the rows as they are
    "relabels",  # resampling that changes outcomes, not the share of rows
    "ignores_columns",  # a classifier that gives everyone one score
    "ranks",  # a selector that scores every column
    "projects",  # a selector that makes new numeric columns
    "slow",  # a selector whose result is worth keeping on disk
]
# What one fit roughly needs, from (rows, columns, options). Only batching and a job's requests use it.
Cost = Callable[[int, int, Mapping[str, Any]], float]


@dataclass(frozen=True)
class Option:
    """One setting of a method. `None` is a valid value only where it is the default."""

    kind: Literal["whole", "number", "flag", "word", "method", "methods", "grid"]
    default: Any
    help: str
    low: float = -math.inf
    high: float = math.inf
    words: tuple[str, ...] = ()
    axis: Axis | None = None
    target: str | None = None  # code that runs only where the option is changed, named as in a `Spec`

    def checked(self, value: Any) -> Any:
        """A scalar value in its canonical type."""
        if value is None and self.default is None:
            return None
        if isinstance(value, str) and value in self.words:
            return value
        if self.kind == "word":
            raise ConfigError(unknown("value", value, self.words))
        if self.kind == "flag":
            if not isinstance(value, bool):
                raise ConfigError(f"Expected true or false, not {value!r}.")
            return value
        return self._number(value)

    def _number(self, value: Any) -> float | int:
        try:
            # YAML reads 1e-3 as text.
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            number = math.nan
        fits = math.isfinite(number) and self.low <= number <= self.high
        if not fits or (self.kind == "whole" and not number.is_integer()):
            raise ConfigError(f"Expected {self.accepts}, not {value!r}.")
        return int(number) if self.kind == "whole" else number

    @property
    def accepts(self) -> str:
        """The valid values, in words."""
        match self.kind:
            case "word":
                return ", ".join(self.words)
            case "flag":
                return "true or false"
            case "method":
                return " or ".join([f"a {self.axis}", *self.words])
            case "methods":
                return f"a list of {self.axis}s"
            case "grid":
                return "true, false or a grid of options"
        low = "above 0" if self.low == ABOVE_ZERO else f"from {self.low:g}"
        span = low if self.high == math.inf else f"{low} up to {self.high:g}"
        return " or ".join([f"a {'whole ' if self.kind == 'whole' else ''}number {span}", *self.words])


ABOVE_ZERO = 1e-300
SAME = "same"


def whole(
    default: int | str | None, help: str, low: int = 1, high: float = math.inf, words: tuple[str, ...] = ()
) -> Option:
    return Option("whole", default, help, low, high, words)


def number(
    default: float | str | None,
    help: str,
    low: float = ABOVE_ZERO,
    high: float = math.inf,
    words: tuple[str, ...] = (),
) -> Option:
    return Option("number", default, help, low, high, words)


def flag(default: bool, help: str) -> Option:
    return Option("flag", default, help)


def word(default: str, help: str, words: tuple[str, ...]) -> Option:
    return Option("word", default, help, words=words)


def method(axis: Axis, default: Any, help: str, same: bool = False) -> Option:
    """Another method, written as in a config. With `same`, that word stands for the cell's own."""
    return Option("method", default, help, words=(SAME,) if same else (), axis=axis)


def methods(axis: Axis, default: list[Any], help: str) -> Option:
    return Option("methods", default, help, axis=axis)


@dataclass(frozen=True)
class Spec:
    """Everything known about a method before it runs.

    `target` is "module:Class" below `cohortbench.methods`. The class is a frozen dataclass that is given
    `options` by keyword. Editing that module, or any that it imports, makes the method's cells stale.
    """

    name: str
    target: str
    summary: str
    source: str = ""
    differences: str = ""
    options: Mapping[str, Option] = field(default_factory=dict)
    abilities: tuple[Ability, ...] = ()
    grid: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # what `tune: true` searches
    twin: str | None = None  # for a classifier that `balances`: its nearest relative that does not
    exclusive: tuple[str, ...] = ()  # options of which only one may be given
    outcomes: tuple[OutcomeKind, ...] = ("binary",)  # follow-up is made binary, with weights, for most
    imports: tuple[str, ...] = ()  # libraries beyond NumPy, SciPy and Numba, by module name
    extra: str | None = None  # the optional extra that installs them
    max_rows: int | None = None  # larger training sets are skipped, with that reason
    max_columns: int | None = None  # of the part of its work that would otherwise take hours
    complexity: int = 99  # 0 is the easiest to write down and check; the simpler wins a tie
    encodes: bool = True  # works on an indicator for each level, so that its costs count those as columns
    seconds: Cost = lambda rows, columns, options: 2e-4 + 2e-8 * rows * columns
    memory: Cost = lambda rows, columns, options: 0.0  # bytes, beyond a few copies of the table
    growth: Callable[[float], float] = lambda rarer_share: (
        1.0
    )  # the factor by which resampling changes the rows

    @property
    def deciding(self) -> object:
        """The declarations that can change a prediction, unlike the texts and the cost model."""
        return self.target, self.abilities, self.outcomes, self.max_rows, self.max_columns

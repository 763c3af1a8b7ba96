"""The settings of one entry under `datasets`."""

import codecs
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from cohortbench.config.clinical_scores import Score, named_scores
from cohortbench.config.strict import Strict, listed
from cohortbench.errors import ConfigError
from cohortbench.words import tidy

EVERY_COLUMN = "*"


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str | int | float):
        raise ConfigError(f"Expected a word or a number, not {value!r}. Quote it if it is a word.")
    return value


def _by_column(bare: Callable[[Any], tuple[Any, Any]]) -> BeforeValidator:
    """Accept `{column: values}`, or a list that mixes such entries with bare ones, which `bare` reads."""

    def gather(given: Any) -> dict[Any, list[Any]]:
        found: dict[Any, list[Any]] = {}
        for entry in listed(given):
            for column, values in entry.items() if isinstance(entry, Mapping) else [bare(entry)]:
                found.setdefault(column, []).extend(listed(values))
        return found

    return BeforeValidator(gather)


def _bounds(given: Any) -> Any:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ConfigError(f"Expected [lowest, highest], with null for no bound, not {given!r}.")
    return given


def _rising(bounds: tuple[float | None, float | None]) -> tuple[float | None, float | None]:
    if bounds[0] is not None and bounds[1] is not None and bounds[0] > bounds[1]:
        raise ConfigError("The lowest value comes first.")
    return bounds


def _one_character(given: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n' or separator.isalnum():
        raise ConfigError(f'Expected one sign, such as ";" or " ", or the word tab, not {given!r}.')
    return separator


def _pairs(given: Any) -> Any:
    """As pairs, because in a dict 1 and true would be one key, and JSON would make text of both."""
    if not isinstance(given, Mapping | list | tuple):
        raise ConfigError(f"Expected {{old value: new value}}, not {given!r}.")
    return tuple(given.items()) if isinstance(given, Mapping) else given


Text = Annotated[str, AfterValidator(tidy)]
Value = Annotated[Any, AfterValidator(_plain)]
Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Bounds = Annotated[tuple[float | None, float | None], BeforeValidator(_bounds), AfterValidator(_rising)]
_COLUMNS = _by_column(lambda column: (str(column), ()))
_CODES = _by_column(lambda code: (EVERY_COLUMN, code))


_EXCLUSIVE = (
    *(("drop", other) for other in ("keep", "always_keep", "predictors")),
    *combinations(("numeric", "nominal", "ordinal"), 2),
)


class Reading(Strict):
    """How a file's cells become values."""

    encoding: str | None = None
    sheet: str | None = None
    separator: Annotated[str, AfterValidator(_one_character)] | None = None
    decimal: Literal[".", ","] | None = None
    missing: Annotated[dict[str, tuple[Value, ...]], _CODES] = {}  # noqa: RUF012
    recode: dict[str, Annotated[tuple[tuple[Value, Value], ...], BeforeValidator(_pairs)]] = {}  # noqa: RUF012
    range: dict[str, Bounds] = {}  # noqa: RUF012

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(codecs.lookup(name or "utf-8").name)
        except LookupError:
            raise ConfigError(f"Unknown encoding '{name}'. Usual ones: utf-8, cp1252, utf-16.") from None
        return name


class Dataset(Reading):
    """A user's file (`path`), or changes to a catalogue cohort (`cohort`, or the entry's own name)."""

    path: str | None = None
    cohort: str | None = None
    title: Text | None = None
    outcome: str | None = None
    positive: Annotated[tuple[Value, ...], BeforeValidator(listed)] = ()
    time: str | None = None
    horizon: FiniteFloat | None = Field(default=None, gt=0)
    time_unit: Text | None = None
    censored: Literal["weight", "drop", "stop"] = "weight"
    competing: Annotated[tuple[Value, ...], BeforeValidator(listed)] | None = None
    censoring_by: Names = ()
    outcome_at_horizon: bool = False
    group: str | None = None
    predictors: Names = ()
    drop: Names = ()
    keep: Names = ()
    always_keep: Names = ()
    nominal: Names = ()
    numeric: Names = ()
    ordinal: Annotated[dict[str, tuple[Value, ...]], _COLUMNS] = {}  # noqa: RUF012
    labels: dict[str, Text] = {}  # noqa: RUF012
    date_format: str | None = None
    subgroups: Annotated[dict[str, tuple[FiniteFloat, ...]], _COLUMNS] = {}  # noqa: RUF012
    scores: Annotated[dict[str, Score], BeforeValidator(named_scores)] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.path and self.cohort:
            raise ConfigError("Give either `path` (your own file) or `cohort` (one from the catalogue).")
        if self.path and not self.outcome:
            raise ConfigError("The key 'outcome' is required: name the column to predict.")
        if (self.time is None) != (self.horizon is None):
            raise ConfigError("`time` (the follow-up column) and `horizon` (in its unit) go together.")
        if self.time and self.outcome_at_horizon:
            raise ConfigError(
                "Give either `time` (the follow-up column) or `outcome_at_horizon`.", ("outcome_at_horizon",)
            )
        self.check_follow_up(["censoring_by"])
        for one, other in _EXCLUSIVE:
            if both := [name for name in getattr(self, one) if name in getattr(self, other)]:
                raise ConfigError(f"'{both[0]}' is under both `{one}` and `{other}`. Choose one.", (other,))
        return self

    def check_follow_up(self, keys: Iterable[str] = ("competing", "time_unit")) -> None:
        """By default those that wait until the file is read, as an external cohort may inherit `time`."""
        for key in keys:
            if getattr(self, key) and self.time is None:
                raise ConfigError(f"`{key}` needs `time` (the follow-up column) and `horizon`.", (key,))

    @property
    def reading(self) -> Reading:
        """What carries over to a file of new patients, which has its own encoding and layout."""
        return Reading(**self.model_dump(include={"decimal", "missing", "recode", "range"}))

    def changed_by(self, changes: "Dataset") -> "Dataset":
        """A catalogue cohort's settings with a user's entry on top. Lists of columns add up."""
        given = {name: getattr(changes, name) for name in changes.model_fields_set}
        if "outcome" in given and changes.outcome != self.outcome:
            given.setdefault("positive", ())
        revived = {name.casefold() for name in (*changes.keep, *changes.always_keep, *changes.predictors)}
        retyped = {name.casefold() for name in (*changes.nominal, *changes.ordinal, *changes.numeric)}
        dropped = (
            [*self.drop, self.outcome] if given.get("outcome", self.outcome) != self.outcome else self.drop
        )
        codes = {name: (*self.missing.get(name, ()), *each) for name, each in changes.missing.items()}
        given |= {
            "drop": (*(name for name in dropped if str(name).casefold() not in revived), *changes.drop),
            "nominal": (*(name for name in self.nominal if name.casefold() not in retyped), *changes.nominal),
            "ordinal": {name: each for name, each in self.ordinal.items() if name.casefold() not in retyped}
            | changes.ordinal,
            "missing": self.missing | codes,
            "recode": self.recode | changes.recode,
            "labels": self.labels | changes.labels,
            "range": self.range | changes.range,
            "subgroups": self.subgroups | changes.subgroups,
            "scores": self.scores | changes.scores,
        }
        return self.model_copy(update=given)

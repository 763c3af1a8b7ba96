"""A method with its options, parsed from the way a config writes it."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from cohortbench.errors import ConfigError, Place, unknown
from cohortbench.limits import MAX_CHOICES, MAX_STEPS, MAX_TUNED, check_count
from cohortbench.specs import EVERY_CLASSIFIER, REGISTRY
from cohortbench.specs.declare import SAME, Ability, Axis, Option, Spec

Pairs = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Choice:
    """`given` holds the options that the user wrote, `settings` all of them with defaults filled in.

    A value is a scalar, a `Choice`, a tuple of them, or for `tune` a tuple of (option, values) pairs.
    """

    axis: Axis
    name: str
    given: Pairs
    settings: Pairs

    @cached_property
    def options(self) -> dict[str, Any]:
        return dict(self.settings)

    @property
    def is_own(self) -> bool:
        """Whether this is a user's class, named by its import path."""
        return is_import_path(self.name)

    @property
    def spec(self) -> Spec:
        return _spec(self.axis, self.name)

    @cached_property
    def label(self) -> str:
        """The name, with the given options in parentheses: `chi2(k=8)`."""
        inside = ", ".join(f"{name}={_written(name, value, self.is_own)}" for name, value in self.given)
        return f"{self.name}({inside})" if inside else self.name

    @cached_property
    def plain(self) -> dict[str, Any]:
        """The name and every option, as JSON values."""
        return {"name": self.name, "options": {name: _plain(value) for name, value in self.settings}}

    def can(self, ability: Ability) -> bool:
        return ability in self.spec.abilities

    @property
    def encodes(self) -> bool:
        return any(each.spec.encodes for each in self.family())

    @property
    def targets(self) -> list[str]:
        """The code that it runs, apart from that of the methods inside it."""
        changed = (
            each
            for name, each in EVERY_CLASSIFIER.items()
            if self.options.get(name, each.default) != each.default
        )
        return [self.spec.target, *(each.target for each in changed if each.target)]

    def family(self) -> Iterator["Choice"]:
        """This choice and every method inside its options."""
        yield self
        for _, value in self.settings:
            yield from _choices_in(value)

    def candidates(self) -> list["Choice"]:
        """One untuned, uncalibrated choice per point of the tuning grid."""
        base = {name: value for name, value in self.settings if name not in EVERY_CLASSIFIER}
        grid = dict(self.options.get("tune") or ())
        points = (dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values()))
        return [Choice(self.axis, self.name, tuple(at.items()), tuple((base | at).items())) for at in points]

    def within(self, cell: Mapping[Axis, "Choice"]) -> "Choice":
        """The choice with each `same` replaced by the cell's own method on that axis."""

        def filled(name: str, value: Any) -> Any:
            if isinstance(value, Choice):
                return value.within(cell)
            if isinstance(value, tuple):
                return tuple(filled(name, item) for item in value)
            option = self.spec.options.get(name)
            return cell.get(option.axis, value) if option and option.axis and value == SAME else value

        return replace(self, settings=tuple((name, filled(name, value)) for name, value in self.settings))

    def seconds(self, rows: int, columns: int) -> float:
        """Rough CPU seconds of one fit, inner loops included."""
        if self.axis != "classifier":
            return self.spec.seconds(rows, columns, self.options)
        each = [self.spec.seconds(rows, columns, candidate.options) for candidate in self.candidates()]
        looped = len(each) > 1 or self.options.get("calibrate", "none") != "none"
        return max(each) + (self.options["inner_folds"] * sum(each) if looped else 0)


def is_import_path(name: str) -> bool:
    return ":" in name or "." in name


def expand(axis: Axis, entry: Any, place: Place = ()) -> list[Choice]:
    """The choices that one config entry stands for: an option given as a list makes one per value."""
    name, given = _name_and_options(axis, entry, place)
    if (axis == "imputation" or not is_import_path(name)) and name not in REGISTRY[axis]:
        raise ConfigError(unknown(axis, name, REGISTRY[axis]), place)
    spec, place = _spec(axis, name), (*place, name)
    if len(clash := [option for option in spec.exclusive if given.get(option) is not None]) > 1:
        raise ConfigError(f"Give only one of {' and '.join(clash)}.", place)
    declared = {**spec.options, **(EVERY_CLASSIFIER if axis == "classifier" else {})}
    defaults = {key: _values(spec, key, each.default, declared, place)[0] for key, each in declared.items()}
    values = {key: _values(spec, key, value, declared, place) for key, value in given.items()}
    check_count(math.prod(map(len, values.values())), MAX_CHOICES, "methods on one axis", place)
    choices = []
    for combination in itertools.product(*values.values()):
        chosen = dict(zip(values, combination, strict=True))
        settings = defaults | chosen
        if settings.get("tune") is True:
            # An option that the user fixed is not searched.
            settings["tune"] = _grid(spec, {k: v for k, v in spec.grid.items() if k not in given}, place)
        choices.append(Choice(axis, name, tuple(chosen.items()), tuple(sorted(settings.items()))))
    return choices


def choose(axis: Axis, entry: Any, place: Place = ()) -> Choice:
    """The one choice that an entry names."""
    first, *others = expand(axis, entry, place)
    if others:
        raise ConfigError("Give one value per option here, not a list.", place)
    return first


@cache
def _spec(axis: Axis, name: str) -> Spec:
    if not is_import_path(name):
        return REGISTRY[axis][name]
    return Spec(
        name,
        f"own.{axis}:Own{axis.title()}",
        "The user's own class.",
        abilities=("slow",),
        imports=("sklearn", "pandas"),
        seconds=lambda rows, columns, options: 0.02 + 2e-6 * rows * columns,
        memory=lambda rows, columns, options: 2e8 + 16.0 * rows * columns,
    )


def _name_and_options(axis: Axis, entry: Any, place: Place) -> tuple[str, Mapping[str, Any]]:
    if isinstance(entry, str):
        return entry, {}
    if isinstance(entry, Mapping) and len(entry) == 1:
        [(name, options)] = entry.items()
        if options is None or isinstance(options, Mapping):
            return str(name), options or {}
    raise ConfigError(
        f"Write a {axis} as its name, or as {{name: {{option: value}}}} with the options indented below "
        f"the name. Found {entry!r}.",
        place,
    )


def _values(spec: Spec, key: str, raw: Any, declared: Mapping[str, Option], place: Place) -> list[Any]:
    """Every value that an option is given, checked."""
    option, place = declared.get(key), (*place, key)
    items = list(raw) if isinstance(raw, list | tuple) else [raw]
    if not items:
        raise ConfigError("The list is empty.", place)
    if option is None:
        if not is_import_path(spec.name):
            raise ConfigError(unknown(f"option of {spec.name}", key, declared), place)
        return [_hashable(item) for item in items]
    if option.axis and option.kind == "methods":
        check_count(len(items), MAX_STEPS, "steps", place)
        steps = []
        for at, item in enumerate(items):
            steps.append(expand(option.axis, item, (*place, at)))
            check_count(math.prod(map(len, steps)), MAX_CHOICES, "chains", place)
        return list(itertools.product(*steps))
    values: list[Any] = []
    for item in items:
        if option.kind == "grid":
            values.append(item if isinstance(item, bool) else _grid(spec, item, place))
        elif option.axis and item not in option.words and (item is not None or option.default is not None):
            values += expand(option.axis, item, place)
            check_count(len(values), MAX_CHOICES, "methods", place)
        else:
            try:
                values.append(option.checked(item))
            except ConfigError as error:
                raise ConfigError(str(error), place) from None
    return values


def _grid(spec: Spec, grid: Any, place: Place) -> Pairs:
    if not isinstance(grid, Mapping):
        raise ConfigError(f"Expected true, false or a grid such as {{c: [0.1, 1]}}, not {grid!r}.", place)
    pairs = tuple((key, tuple(_values(spec, key, raw, spec.options, place))) for key, raw in grid.items())
    check_count(math.prod(len(values) for _, values in pairs), MAX_TUNED, "settings to try", place)
    return pairs


class FrozenMapping(tuple[tuple[Any, Any], ...]):
    """A mapping among the options of a user's own class, as hashable pairs."""


def _hashable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return FrozenMapping((key, _hashable(item)) for key, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value


def _choices_in(value: Any) -> Iterator[Choice]:
    if isinstance(value, Choice):
        yield from value.family()
    elif isinstance(value, tuple):
        for item in value:
            yield from _choices_in(item)


def _plain(value: Any) -> Any:
    if isinstance(value, Choice):
        return value.plain
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _written(name: str, value: Any, exact: bool = False) -> str:
    """An option's value in a label. `exact` keeps 1.0 apart from 1, as a user's class may."""
    if isinstance(value, Choice):
        return value.label
    if isinstance(value, FrozenMapping) or (name == "tune" and isinstance(value, tuple)):
        return "{" + ", ".join(f"{key}: {_written('', item, exact)}" for key, item in value) + "}"
    if isinstance(value, tuple):
        return "[" + ", ".join(_written("", item, exact) for item in value) + "]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) and not exact else str(value)

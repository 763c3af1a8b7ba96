"""Importing and constructing a user's class."""

import inspect
import pkgutil
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.errors import UserError, unknown
from cohortbench.methods.table import Table
from cohortbench.specs.choices import FrozenMapping, Pairs

_EXPONENT = re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+")


@dataclass(frozen=True)
class Own:
    name: str
    settings: Pairs
    # 1 equals 1.0, but scikit-learn reads one as a count and the other as a share: they must share no fit.
    spelling: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "spelling", repr(self.settings))

    def estimator(self, train: Table) -> Any:
        return construct(self.name, self.settings, train.seed_for("own class"))


def construct(name: str, settings: Pairs, seed: int = 0) -> Any:
    """A new instance. Unless the settings say otherwise, it is seeded and keeps to one core."""
    factory, options = _imported(name), {key: _thawed(value) for key, value in settings}
    accepted = inspect.signature(factory).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        for key in options:
            if key not in accepted:
                raise UserError(unknown(f"option of {name}", key, accepted))
    try:
        estimator = factory(**options)
        if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
            return _held(estimator, options, seed)
        held = {key: value for key, value in (("random_state", seed), ("n_jobs", 1)) if key in accepted}
        return factory(**held | options)
    except Exception as error:
        raise UserError(f"{name} could not be constructed. {type(error).__name__}: {error}") from error


def tags(estimator: Any) -> Any:
    """What the class declares to scikit-learn, or None: it need not derive from that library."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:
        return None


def dense(values: Any) -> Floats:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=np.float64)


def _imported(name: str) -> Callable[..., Any]:
    module, _, attribute = name.rpartition(":" if ":" in name else ".")
    if not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")) or module.endswith(".py"):
        raise UserError(f"'{name}' is not an import path. For MyClass in my_file.py, write my_file:MyClass.")
    try:
        found = vars(import_module(module))
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise UserError(
                f"{name}: there is no module '{error.name}'. Put its file beside the config, or install it."
            ) from None
        raise UserError(f"{name}: importing '{module}' failed. {type(error).__name__}: {error}") from error
    try:
        factory = pkgutil.resolve_name(f"{module}:{attribute}")
    except (AttributeError, ImportError):
        classes = [key for key, value in found.items() if callable(value) and not key.startswith("_")]
        raise UserError(unknown(f"class in {module}", attribute, classes)) from None
    if not callable(factory):
        raise UserError(f"{name} is neither a class nor a function that returns an estimator.")
    return factory


def _held(estimator: Any, options: Mapping[str, Any], seed: int) -> Any:
    parameters = estimator.get_params()
    for key, value in parameters.items():
        path, _, parameter = key.rpartition("__")
        if parameter in options:
            continue
        if parameter == "random_state":
            estimator.set_params(**{key: seed})
        elif parameter == "n_jobs":
            library = type(parameters.get(path, estimator)).__init__.__module__.partition(".")[0]
            # In these two libraries None means one core already, and some classes warn at any other value.
            if value is not None or library not in ("sklearn", "imblearn"):
                estimator.set_params(**{key: 1})
    return estimator


def _thawed(value: Any) -> Any:
    if isinstance(value, FrozenMapping):
        return {key: _thawed(item) for key, item in value}
    if isinstance(value, tuple):
        return [_thawed(item) for item in value]
    # YAML reads 1e-3 as text.
    return float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value

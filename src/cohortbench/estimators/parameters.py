"""A method's declared options as the parameters of a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from cohortbench.errors import ConfigError, unknown
from cohortbench.specs import EVERY_CLASSIFIER, REGISTRY
from cohortbench.specs.choices import Choice, choose, is_import_path
from cohortbench.specs.declare import Axis, Option


class Parameters(BaseEstimator):
    """The parameters depend on `name`, so they are read from its spec and not from `__init__`.

    Only the options that the user gave are attributes of the instance. As in a config, those are the ones
    that `tune=True` leaves alone.
    """

    axis: ClassVar[Axis]

    def __init__(self, name: str, **options: Any) -> None:
        self.name = name
        self._assign(options)

    def _extras(self) -> dict[str, Option]:
        """The parameters that belong to the estimator, where a config has them elsewhere."""
        return {}

    def _declared(self) -> dict[str, Option]:
        spec = REGISTRY[self.axis].get(str(self.name))
        shared = EVERY_CLASSIFIER if self.axis == "classifier" else {}
        return {**(spec.options if spec else {}), **shared, **self._extras()}

    def _given(self) -> dict[str, Any]:
        public = {key: value for key, value in vars(self).items() if "_" not in (key[0], key[-1])}
        return {key: value for key, value in public.items() if key != "name"}

    def _assign(self, options: Mapping[str, Any]) -> None:
        declared = self._declared()
        # Every parameter at once is `get_params` coming back, in which a default is not a choice.
        complete = options.keys() >= declared.keys()
        for key, value in options.items():
            if complete and key in declared and value is declared[key].default and key not in vars(self):
                continue
            setattr(self, "random_state" if key == "seed" else key, value)

    def __getattr__(self, key: str) -> Any:
        if "name" in vars(self) and key in (declared := self._declared()):
            return declared[key].default
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{key}'")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        parameters = {"name": self.name, **{key: each.default for key, each in self._declared().items()}}
        parameters |= self._given()
        for key, value in list(parameters.items()) if deep else ():
            if isinstance(value, Parameters):
                parameters |= {f"{key}__{inner}": item for inner, item in value.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        self.name = parameters.pop("name", self.name)
        declared, own = self._declared(), is_import_path(str(self.name))
        for key in (key.partition("__")[0] for key in parameters):
            if key not in declared and key != "seed" and not own:
                raise ConfigError(unknown(f"option of {self.name}", key, declared))
        self._assign({key: value for key, value in parameters.items() if "__" not in key})
        nested: dict[str, dict[str, Any]] = {}
        for path, value in parameters.items():
            if "__" in path:
                key, _, inner = path.partition("__")
                nested.setdefault(key, {})[inner] = value
        for key, values in nested.items():
            setattr(self, key, self._inner(key).set_params(**values))
        return self

    def _inner(self, key: str) -> "Parameters":
        """The method that an option names, as an estimator of its own."""
        value: Any = getattr(self, key, None)
        option = self._declared().get(key)
        if isinstance(value, Parameters):
            return value
        if option is None or option.axis is None or option.kind != "method" or value in (None, *option.words):
            raise ConfigError(f"'{key}' is not set to a method, so it has no options of its own.")
        import cohortbench

        name, options = (value, {}) if isinstance(value, str) else next(iter(value.items()))
        return getattr(cohortbench, option.axis.replace("resampling", "resampler"))(name, **options or {})

    def __sklearn_clone__(self) -> Self:
        twin = type(self)(self.name)
        for key, value in self._given().items():
            setattr(twin, key, clone(value, safe=False))
        if hasattr(self, "_sklearn_output_config"):  # what `set_output` chose, which clones keep
            twin._sklearn_output_config = dict(self._sklearn_output_config)
        if hasattr(self, "_metadata_request"):
            twin._metadata_request = clone(self._metadata_request, safe=False)
        return twin

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self._given().items())
        return f"{type(self).__name__}({self.name!r}{options})"

    def _choice(self) -> Choice:
        """The method and its options, checked as those of a config are."""
        declared, extras, own = self._declared(), self._extras(), is_import_path(str(self.name))
        options = {}
        for key, value in self._given().items():
            if key not in declared and self.name in REGISTRY[self.axis]:
                raise ConfigError(unknown(f"option of {self.name}", key, declared))
            if key not in extras:
                # In a config a list means several cells; here it is one value of the user's own class.
                options[key] = [entry(value)] if own and key not in declared else entry(value)
        return chosen(self.axis, {self.name: options})


def chosen(axis: Axis, value: Any) -> Choice:
    """The choice that a name, a config entry or an estimator stands for."""
    try:
        return choose(axis, entry(value))
    except ConfigError as error:
        where = ".".join(map(str, error.place))
        raise ConfigError(f"{where}: {error}" if len(error.place) > 1 else str(error)) from None


def entry(value: Any) -> Any:
    """A Python value as a config would write it."""
    if isinstance(value, Parameters):
        extras = value._extras()
        if lost := [
            key for key, item in value._given().items() if key in extras and item != extras[key].default
        ]:
            raise ConfigError(
                f"'{lost[0]}' has no effect on {value.name} inside another method. Set it on the outer one."
            )
        return {value.name: {key: entry(item) for key, item in value._given().items() if key not in extras}}
    if isinstance(value, Mapping):
        return {key: entry(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [entry(item) for item in value] if isinstance(value, list | tuple | range) else value

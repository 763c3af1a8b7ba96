"""The base of every config section: no unknown key passes, and each mistake gets one plain message."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from cohortbench.errors import ConfigError, Place, unknown


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in valid:
                    raise ConfigError(unknown("key", key, valid), (str(key),))
            # A key with nothing after it, or with all its lines commented out, keeps its default.
            return {key: value for key, value in given.items() if value is not None}
        return given


Section = TypeVar("Section", bound=Strict)


def parse(model: type[Section], given: Any, place: Place = ()) -> Section:
    """Validate one section, turning the first mistake into a `ConfigError` with its place."""
    try:
        return model.model_validate(given)
    except ValidationError as failure:
        error = failure.errors()[0]
    place = (*place, *error["loc"])
    if isinstance(cause := error.get("ctx", {}).get("error"), ValueError):
        raise ConfigError(str(cause), (*place, *getattr(cause, "place", ())))
    if error["type"] == "missing":
        raise ConfigError(f"The key '{place[-1]}' is required.", place[:-1])
    if error["type"] == "string_type" and isinstance(error["input"], bool):
        raise ConfigError(
            "YAML reads a bare yes, no, on or off as true or false. Put the name in quotes.", place
        )
    if error["type"].startswith("date_"):
        raise ConfigError(f"Expected a date written as 2024-01-31, not {error['input']!r}.", place[:-1])
    expected = {
        "model_type": "Expected keys and values",
        "dict_type": "Expected keys and values",
        "tuple_type": "Expected a list",
        "too_short": "Expected at least one entry",
    }.get(error["type"], error["msg"].replace("Input should be", "Expected"))
    raise ConfigError(f"{expected}, not {error['input']!r}.", place)


def listed(value: Any) -> Any:
    """For `BeforeValidator`: one value may stand for a list of one."""
    return value if isinstance(value, list | tuple) else () if value is None else (value,)

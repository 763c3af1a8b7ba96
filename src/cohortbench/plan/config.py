"""The config file: its sections, and messages that point at the line with the mistake."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, field_validator, model_validator

from cohortbench.plan.datasets import Dataset
from cohortbench.plan.errors import ConfigError, Place, UserError, unknown
from cohortbench.plan.protocol import Impute, Validation
from cohortbench.plan.strict import Strict, listed

Entries = Annotated[tuple[Any, ...], BeforeValidator(listed), Field(min_length=1)]
Effort = Literal["quick", "full"]

HIGHER_IS_BETTER = ("auc", "average_precision", "accuracy", "balanced_accuracy", "f1", "g_mean", "mcc")
LOWER_IS_BETTER = ("log_loss", "brier", "cost")
# Folders of the results that are not studies.
RESERVED = ("cells", "work", "index.html")
_YAML_HINTS = {
    "\\t": " Indent with spaces, not tabs.",
    "mapping values": " Check the indentation, and that a plain space follows each colon here and above.",
    "escape": " Write a path with / in place of \\, or between single quotes.",
    "expected ',' or": ' Close every bracket, and quote a name that has signs in it, as in ["BP [mmHg]"].',
}


class Metric(Strict):
    """What the winner is chosen by: a name, or `{cost: 10}` for the total cost at that ratio."""

    name: str = "auc"
    ratio: float | None = Field(default=None, gt=0)

    @property
    def higher_is_better(self) -> bool:
        return self.name in HIGHER_IS_BETTER


def _metric(given: Any) -> dict[str, Any]:
    name, ratio = (
        next(iter(given.items())) if isinstance(given, Mapping) and len(given) == 1 else (given, None)
    )
    if name not in HIGHER_IS_BETTER + LOWER_IS_BETTER:
        raise ConfigError(unknown("metric", name, HIGHER_IS_BETTER + LOWER_IS_BETTER))
    if (name == "cost") != (ratio is not None):
        raise ConfigError("Only cost takes a ratio, and it needs one: write {cost: 10}.")
    return {"name": name, "ratio": ratio.get("ratio", ratio) if isinstance(ratio, Mapping) else ratio}


class Grid(Strict):
    selectors: Entries = ("none",)
    classifiers: Entries = ("logistic",)
    resampling: Entries = ("none",)


class StudyEntry(Grid):
    datasets: Annotated[tuple[str, ...], BeforeValidator(listed), Field(min_length=1)]
    validation: Validation = Field(default_factory=Validation)
    impute: Impute = "median"
    metric: Annotated[Metric, BeforeValidator(_metric)] = Field(default_factory=Metric)
    margin: float = Field(0.02, ge=0, le=0.5)
    design: str | None = None
    effort: Effort = "quick"

    @model_validator(mode="after")
    def _design_or_grid(self) -> Self:
        if self.design is None and "effort" in self.model_fields_set:
            raise ConfigError("`effort` applies only to a study with a `design`.", ("effort",))
        for key in (*Grid.model_fields, "impute", "metric", "margin"):
            if self.design and key in self.model_fields_set:
                raise ConfigError(f"A design brings its own `{key}`. Remove one of the two.", (key,))
        return self


class Config(Strict):
    results: str = Field("results", min_length=1)
    datasets: dict[str, Dataset] = Field(default_factory=dict)
    studies: dict[str, StudyEntry] = Field(min_length=1)
    cells_per_job: int | None = Field(None, ge=1)
    time_limit: float | None = Field(None, gt=0)

    @field_validator("datasets", "studies", mode="before")
    @classmethod
    def _folder_names(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {} if given is None else given
        seen = set(RESERVED)
        for name in map(str, given):
            plain = name.isprintable() and not set(name) & set("/\\{}") and len(name.encode()) <= 200
            if not plain or name.strip()[:1] in ("", "."):
                raise ConfigError(
                    "This name becomes a folder, so it must be short, must not start with a dot, and must "
                    "not contain / \\ { or }.",
                    (name,),
                )
            if name.casefold() in seen:
                raise ConfigError("This name is reserved, or differs from another only in case.", (name,))
            seen.add(name.casefold())
        return {str(name): {} if entry is None else entry for name, entry in given.items()}


class _Loader(yaml.SafeLoader):
    """YAML lets a repeated key replace the first without a word, which would drop a study."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"'{key.value}' is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except ValueError as error:  # a date that is not in the calendar
            problem = f"cannot read {node.value} ({error})"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark) from None


def read_config(path: Path) -> dict[str, Any]:
    try:
        given = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"Cannot read the config {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = next((hint for sign, hint in _YAML_HINTS.items() if sign in str(error.problem)), "")
        raise UserError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path} is not valid YAML saved as UTF-8: {str(error).splitlines()[0]}.") from None
    if not isinstance(given, dict):
        raise UserError(
            f"{path} is not a config: it needs a `studies` section. `cohortbench init` makes one."
        )
    return given


@contextmanager
def located_in(path: Path) -> Iterator[None]:
    """Turn a `ConfigError` into a message with the file, the line and the place."""
    try:
        yield
    except ConfigError as error:
        place = ".".join(step for step in error.place if isinstance(step, str) and step != "[key]")
        where = f"{path}, line {_line(path, error.place)}" + (f" ({place})" if place else "")
        raise UserError(f"{where}: {error}") from None


def _line(path: Path, place: Place) -> int:
    node = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    line = node.start_mark.line if node else 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    line, node = key.start_mark.line, value
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return int(line) + 1

"""Reading a config file, with messages that point at the line with the mistake."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from cohortbench.errors import ConfigError, Place, UserError
from cohortbench.limits import MAX_CONFIG_DEPTH, MAX_CONFIG_VALUES
from cohortbench.words import tidy

_RUNAWAY = (
    f"with its aliases written out, it has over {MAX_CONFIG_VALUES:,} values, is over {MAX_CONFIG_DEPTH} "
    "levels deep, or contains itself"
)
_YAML_HINTS = {
    "\\t": " Indent with spaces, not tabs.",
    "mapping values": " Check the indentation, and that a plain space follows each colon here and above.",
    "escape": " Write a path with / in place of \\, or between single quotes.",
    "expected ',' or": ' Close every bracket, and quote a name that has signs in it, as in ["BP [mmHg]"].',
}


class _Loader(yaml.SafeLoader):
    """YAML lets a repeated key replace the first without a word, which would drop a study."""

    def construct_document(self, node: yaml.Node) -> Any:
        _written_out(node, 0, {})
        return super().construct_document(node)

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


def _written_out(node: yaml.Node, depth: int, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """How many values a node has, and how deep they go, with every alias replaced by what it stands for."""
    if id(node) not in known and depth <= MAX_CONFIG_DEPTH:
        inside = node.value if isinstance(node, yaml.CollectionNode) else []
        children = (
            [each for pair in inside for each in pair] if isinstance(node, yaml.MappingNode) else inside
        )
        sizes = [_written_out(child, depth + 1, known) for child in children]
        known[id(node)] = (
            1 + sum(count for count, _ in sizes),
            1 + max((deep for _, deep in sizes), default=0),
        )
    count, below = known.get(id(node), (0, 1))
    if count > MAX_CONFIG_VALUES or depth + below > MAX_CONFIG_DEPTH:
        raise yaml.MarkedYAMLError(None, None, _RUNAWAY, node.start_mark)
    return count, below


def read_config(path: Path) -> dict[str, Any]:
    try:
        given = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"Cannot read the config {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = next((hint for sign, hint in _YAML_HINTS.items() if sign in str(error.problem)), "")
        raise UserError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except RecursionError:
        raise UserError(f"{path} is not a usable config: {_RUNAWAY}.") from None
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
        where = f"{path}, line {_line(path, error.place)}" + (f" ({tidy(place)})" if place else "")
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

"""Filling this layer's templates. Users' text reaches code only as a literal or in a comment of one line."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from cohortbench.words import tidy

TEMPLATES = Path(__file__).with_name("templates")


def filled(template: str, /, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def kind_of(part: object) -> str:
    """The name under which templates and the calculator's script know a part of a formula."""
    return type(part).__name__.lower()


def _python(value: Any) -> str:
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)


def _r(value: Any) -> str:
    """In ASCII, which R reads alike in every locale."""
    match value:
        case str():
            return '"' + "".join(map(_r_character, value)) + '"'
        case list() | tuple() | np.ndarray():
            return f"c({', '.join(map(_r, value))})"
    return "NA" if math.isnan(value) else repr(float(value))


def _r_character(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters |= {"python": _python, "r": _r, "kind": kind_of, "comment": tidy}
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}

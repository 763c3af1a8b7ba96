"""Filling the templates. Everything put into one is escaped, unless it is marked as markup."""

import base64
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from cohortbench.report.tables.table import SETTING
from cohortbench.words import counted

TEMPLATES = Path(__file__).with_name("templates")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["coded"] = lambda text: Markup(SETTING.sub(r"<code>\1</code>", str(escape(text))))
_ENVIRONMENT.globals["counted"] = counted
_ENVIRONMENT.policies["json.dumps_kwargs"] = {
    "separators": (",", ":"),
    "ensure_ascii": False,
    "allow_nan": False,
}


def page(template: str, /, scripts: Sequence[str] = (), **values: Any) -> str:
    style, code = _asset("page.css"), Markup("\n").join(map(_asset, scripts))
    values |= {"policy": policy(code, style), "style": style, "script": code}
    return _NOT_IN_XML.sub(" ", _ENVIRONMENT.get_template(template).render(values))


def policy(code: str, style: str) -> Markup:
    """A page with it loads nothing, and runs nothing but this script."""
    rules = [
        "default-src 'none'",
        f"script-src {_source(code)}" if code else "script-src 'none'",
        f"style-src {_source(style)}",
        "style-src-attr 'unsafe-inline'",  # matplotlib styles each shape
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
    ]
    return Markup("; ".join(rules))


def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

"""Hashing what a result depends on."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cohortbench.home import PACKAGE

# Imported by code that decides predictions, without a say in them. What a spec declares is hashed by value.
DECIDING_NOTHING = ("errors", "words", "arrays", "limits", "specs", "specs.declare", "methods.kernel_cache")
_IMPORT = re.compile(r"^ *from cohortbench\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*parts: object) -> str:
    """A short, stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def code_digest(*modules: str) -> str:
    """A hash of the package's modules, such as "engine.splits", and of all that they import from it."""
    return digest(sorted(map(_source_digest, imported_files(modules))))


def folder_digest(*folders: str) -> str:
    """A hash of every file in these folders of the package, templates and tables included."""
    files = (path for folder in folders for path in (PACKAGE / folder).rglob("*.*"))
    return digest(sorted(_source_digest(path) for path in files if "__pycache__" not in path.parts))


def imported_files(modules: Iterable[str]) -> set[Path]:
    found, waiting = set(), list(modules)
    while waiting:
        if (
            (module := waiting.pop()) not in DECIDING_NOTHING
            and (path := _file(module))
            and path not in found
        ):
            found.add(path)
            waiting += _imports(path)
    return found


@cache
def _file(module: str) -> Path | None:
    stem = PACKAGE.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports(path: Path) -> list[str]:
    """`from a import b` names a, and perhaps the module a.b.

    Parsing would cost every run a tenth of a second.
    """
    return [
        name
        for module, names in _IMPORT.findall(path.read_text(encoding="utf-8"))
        for name in (module, *(f"{module}.{each}" for each in re.findall(r"\b[a-z]\w*", names)))
    ]


_source_digest = cache(file_digest)

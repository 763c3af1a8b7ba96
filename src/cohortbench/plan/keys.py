"""What a cell's result depends on, as hashes: a change to any of it makes the cell stale."""

import ast
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

from cohortbench.plan.choices import Choice
from cohortbench.plan.errors import ConfigError
from cohortbench.plan.files import code_digest, digest, file_digest

CORE = ("methods/*.py", "metrics/*.py", "engine/*.py", "plan/choices.py", "plan/protocol.py")
ALWAYS_IMPORTED = ("numpy", "scipy", "numba")
DISTRIBUTIONS = {
    "sklearn": ("scikit-learn",),
    "imblearn": ("imbalanced-learn",),
    "xgboost": ("xgboost-cpu", "xgboost"),
}


def method_key(choice: Choice, base: Path) -> str:
    """The method's options, code and libraries, with those of the methods inside it and the shared core."""
    code = []
    for each in choice.family():
        spec = each.spec
        files = (spec.target.split(":")[0].replace(".", "/") + ".py", *spec.uses)
        own = _own_code(each.name, base) if each.is_own else None
        declared = spec.target, spec.abilities, spec.max_rows
        code.append((code_digest(f"methods/{file}" for file in files), own, declared))
    return digest(choice.plain, code, code_digest(CORE), versions([choice]))


def code_key(methods: Iterable[Choice], base: Path) -> str:
    """One hash for all the code of a run. A job compares it, so that no cell is stored under a stale key."""
    return digest([method_key(choice, base) for choice in methods])


def versions(choices: Iterable[Choice]) -> dict[str, str | None]:
    """The versions of the numerical libraries that these methods run on; None for one not installed."""
    imported = {module for choice in choices for each in choice.family() for module in each.spec.imports}
    return {module: version(module) for module in (*ALWAYS_IMPORTED, *sorted(imported))}


@cache
def version(module: str) -> str | None:
    for distribution in DISTRIBUTIONS.get(module, (module,)):
        for installed in metadata.distributions(name=distribution):
            return installed.version
    return None


def _own_code(import_path: str, base: Path) -> object:
    """An installed package's sources; or a user's module, with the neighbours and libraries it imports."""
    module = import_path.split(":")[0] if ":" in import_path else import_path.rpartition(".")[0]
    top = module.split(".")[0]
    if top in DISTRIBUTIONS:
        return version(top)
    files = _sources(top, [str(base), *sys.path])
    if not files:
        raise ConfigError(
            f"Cannot find the module '{top}' of '{import_path}'. Put {top}.py beside the config."
        )
    imported: set[str] = set()
    for file in files:  # the list grows as imports are found
        if file.suffix == ".py" and file.is_relative_to(base):
            names = _imported(file) - imported - {""}
            imported |= names
            files += [new for name in names for new in _sources(name, [str(base)]) if new not in files]
    return sorted(map(file_digest, files)), {name: version(name) for name in imported}


def _sources(top: str, folders: list[str]) -> list[Path]:
    found = PathFinder.find_spec(top, folders) if top else None
    if found is None:
        return []
    if found.submodule_search_locations:
        return [file for folder in found.submodule_search_locations for file in Path(folder).rglob("*.py")]
    return [Path(found.origin)] if found.origin else []


def _imported(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except SyntaxError as error:
        raise ConfigError(f"{file.name}, line {error.lineno}, is not valid Python: {error.msg}.") from None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.split(".")[0] for name in names}

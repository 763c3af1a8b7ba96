"""What a user's own class depends on."""

import ast
import sys
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

from cohortbench.digests import file_digest
from cohortbench.errors import ConfigError


def own_code(import_path: str, base: Path) -> object:
    """The sources of the user's module and of those that it imports; of an installed library, its version."""
    module = import_path.split(":")[0] if ":" in import_path else import_path.rpartition(".")[0]
    top = module.split(".")[0]
    if not _sources(top, base) and top not in _distributions():
        raise ConfigError(
            f"Cannot find the module '{top}' of '{import_path}'. Put {top}.py beside the config."
        )
    names, digests, versions = [top], [], {}
    for name in names:  # the list grows as imports are found
        files = _sources(name, base)
        if installed := _distributions().get(name):
            versions[name] = sorted(map(metadata.version, installed))
        # A package that is installed as editable changes without a new version.
        for file in files if not installed else (each for each in files if "site-packages" not in each.parts):
            digests.append(file_digest(file))
            imported = _imported(file) if file.suffix == ".py" else set()
            names += sorted(imported - {*names, *sys.stdlib_module_names, "", "cohortbench"})
    return sorted(digests), versions


_distributions = cache(metadata.packages_distributions)


def _sources(top: str, base: Path) -> list[Path]:
    found = PathFinder.find_spec(top, [str(base), *sys.path]) if top else None
    if found is None:
        return []
    if folders := found.submodule_search_locations:
        ours = [folder for folder in map(Path, folders) if "site-packages" not in folder.parts]
        return [file for folder in ours for file in folder.rglob("*.py")]
    return [Path(found.origin)] if found.origin else []


def _imported(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except SyntaxError as error:
        raise ConfigError(f"{file.name}, line {error.lineno}, is not valid Python: {error.msg}.") from None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.split(".")[0] for name in names}

"""Imports point one way."""

import ast

from tests.support import ROOT

PACKAGE = ROOT / "src" / "cohortbench"
LAYERS = [
    *("specs", "store", "config", "plan", "workflow", "metrics", "cohorts", "methods", "estimators"),
    *("engine", "models", "analysis", "appraisal", "report", "explaining", "manuscript"),
    *("commands", "jobs", "interface"),
]
# Single modules at the top of the package, which any layer may import.
SHARED = {path.stem for path in PACKAGE.glob("*.py")} - {"__init__", "__main__", "cli"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_package_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_a_layer_imports_only_those_before_it():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for position, layer in enumerate(LAYERS)
        for path in (PACKAGE / layer).rglob("*.py")
        for name in imports(path)
        if name.startswith("cohortbench.") and name.split(".")[1] not in {*SHARED, *LAYERS[: position + 1]}
    ]
    assert backwards == []


def test_no_private_module_of_a_library_is_imported():
    names = {
        name for path in PACKAGE.rglob("*.py") for name in imports(path) if not name.startswith("cohortbench")
    }
    assert [name for name in names if "._" in name] == []

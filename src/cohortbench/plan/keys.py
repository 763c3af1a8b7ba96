"""What a cell's predictions depend on, as hashes: a change to any of it makes the cell stale."""

from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from cohortbench.digests import code_digest, digest, folder_digest
from cohortbench.plan.own_code import own_code
from cohortbench.specs.choices import Choice

# Fits a cell to one training set. With what it imports, it is all the code that every cell runs.
ENGINE = "engine.fitting"
ALWAYS_IMPORTED = ("numpy", "scipy", "numba")
DISTRIBUTIONS = {
    "sklearn": ("scikit-learn",),
    "imblearn": ("imbalanced-learn",),
    "xgboost": ("xgboost", "xgboost-cpu"),
}


def method_key(choice: Choice, base: Path) -> str:
    """The method's options, code and libraries, with those of the methods inside it and the engine's."""
    family = list(choice.family())
    modules = {f"methods.{target.partition(':')[0]}" for each in family for target in each.targets}
    declared = [(each.spec.deciding, each.is_own and own_code(each.name, base)) for each in family]
    return digest(choice.plain, declared, _code_digest(*sorted(modules)), versions([choice]))


@cache
def _code_digest(*modules: str) -> str:
    return code_digest(ENGINE, *modules)


@cache
def metrics_key() -> str:
    """Of the code that measures predictions. A change to it costs no fit."""
    return digest(folder_digest("metrics"), code_digest("specs.metrics"))


@cache
def model_code() -> str:
    """Of the code that recommends a model, fits it and describes it."""
    return code_digest("commands.saving")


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

"""Handing over to Snakemake, with the workflow that came with the package."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from cohortbench.plan.config import read_config
from cohortbench.plan.home import HOME

SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--profile", "--executor")


def launch(arguments: list[str]) -> NoReturn:
    # Snakemake's Python API would load no profile.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *snakemake_arguments(arguments)])


def snakemake_arguments(arguments: list[str]) -> list[str]:
    given, added = list(arguments), ["--snakefile", str(HOME / "Snakefile")]
    if (at := _config_position(given)) is not None:
        config = _here_or_bundled(given.pop(at))
        read_config(Path(config))  # Snakemake reads it first, and would say less about a slip in the YAML
        added += ["--configfile", config]
    for at, argument in enumerate(given):
        if argument.startswith("--profile="):
            given[at] = f"--profile={_here_or_bundled(argument.partition('=')[2])}"
        elif given[at - 1 : at] == ["--profile"]:
            given[at] = _here_or_bundled(argument)
    if not any(argument.startswith(SETS_CORES) for argument in given):
        added += ["--cores", "all"]
    return given + added


def _config_position(arguments: list[str]) -> int | None:
    for at, argument in enumerate(arguments):
        is_value = at > 0 and arguments[at - 1].startswith(
            ("--configfile", "--profile", "--workflow-profile")
        )
        named = argument.lower().endswith((".yaml", ".yml", ".json")) and not is_value
        if not argument.startswith("-") and (named or (at == 0 and argument not in ("all", "scores"))):
            return at
    return None


def _here_or_bundled(name: str) -> str:
    """papers.yaml and profiles/slurm come with the package, for folders that have none of their own."""
    bundled = Path(name).as_posix() in ("papers.yaml", "profiles/slurm") and not Path(name).exists()
    return str(HOME / name) if bundled else name

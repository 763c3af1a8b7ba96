"""Handing over to Snakemake, with the workflow that came with the package."""

import os
import re
import sys
from pathlib import Path

from cohortbench.config.yaml_file import read_config
from cohortbench.errors import UserError
from cohortbench.home import HOME
from cohortbench.workflow.interrupts import stop_plainly_on_interrupt

SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--executor")


def launch(arguments: list[str]) -> None:
    given = snakemake_arguments(arguments)
    if not os.access(Path.cwd(), os.W_OK) and not any(
        each.startswith(("-d", "--directory")) for each in given
    ):
        raise UserError(
            f"Cannot write to {Path.cwd()}, where a run keeps its log. Start it from another folder."
        )
    stop_plainly_on_interrupt()
    from snakemake.cli import main  # its Python API would load no profile

    sys.argv = ["snakemake", *given]
    main(given)


def snakemake_arguments(arguments: list[str]) -> list[str]:
    given, added, profiles = list(arguments), ["--snakefile", str(HOME / "Snakefile")], []
    if (at := _config_position(given)) is not None:
        config = here_or_bundled(given.pop(at))
        read_config(Path(config))  # Snakemake reads it first, and would say less about a slip in the YAML
        added += ["--configfile", config]
    for at, argument in enumerate(given):
        if argument.startswith("--profile="):
            profiles.append(here_or_bundled(argument.partition("=")[2]))
            given[at] = f"--profile={profiles[-1]}"
        elif given[at - 1 : at] == ["--profile"]:
            profiles.append(here_or_bundled(argument))
            given[at] = profiles[-1]
    # Snakemake would take any file or folder named `default` for the workflow's profile.
    if not any(each.startswith("--workflow-profile") for each in given):
        own = Path("profiles/default")
        added += ["--workflow-profile", str(own.absolute() if own.is_dir() else HOME / own)]
    if not any(each.startswith(SETS_CORES) for each in given) and not any(map(_sets_cores, profiles)):
        added += ["--cores", "all"]
    return given + added


def _sets_cores(profile: str) -> bool:
    from snakemake.cli import get_profile_dir

    found = get_profile_dir(profile)
    return bool(found and re.search(r"^(cores|jobs)\s*:", found[1].read_text(), re.MULTILINE))


def _config_position(arguments: list[str]) -> int | None:
    for at, argument in enumerate(arguments):
        is_value = at > 0 and arguments[at - 1].startswith(
            ("--configfile", "--profile", "--workflow-profile")
        )
        named = argument.lower().endswith((".yaml", ".yml", ".json")) and not is_value
        if not argument.startswith("-") and (named or (at == 0 and argument not in ("all", "scores"))):
            return at
    return None


def here_or_bundled(name: str) -> str:
    """The two configs and profiles/slurm come with the package, for folders that have none of their own."""
    bundled = (
        Path(name).as_posix() in ("config.yaml", "papers.yaml", "profiles/slurm") and not Path(name).exists()
    )
    return str(HOME / name) if bundled else name

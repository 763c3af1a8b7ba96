"""Handing over to Snakemake, with the workflow that came with the package."""

import io
import os
import re
import sys
from contextlib import redirect_stderr
from pathlib import Path
from typing import NoReturn

from cohortbench.config.yaml_file import read_config
from cohortbench.errors import UserError
from cohortbench.home import HOME, here_or_bundled
from cohortbench.workflow.interrupts import stop_plainly_on_interrupt
from cohortbench.workflow.launcher import LAUNCHER

SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--executor")


def launch(arguments: list[str]) -> NoReturn:
    given = snakemake_arguments(arguments)
    if not os.access(Path.cwd(), os.W_OK) and not any(
        each.startswith(("-d", "--directory")) for each in given
    ):
        raise UserError(
            f"Cannot write to {Path.cwd()}, where a run keeps its log. Start it from another folder."
        )
    stop_plainly_on_interrupt()
    LAUNCHER.start()
    from snakemake.cli import args_to_api, parse_args  # its Python API would load no profile
    from snakemake.exceptions import format_exception_to_string

    sys.argv = ["snakemake", *given]
    try:
        with redirect_stderr(io.StringIO()) as aside:  # the profiles that it found, or pages of usage
            parser, parsed = parse_args(given)
        succeeded = args_to_api(parsed, parser)
    except SystemExit as end:
        if end.code and (mistake := aside.getvalue().partition(": error: ")[2].strip()):
            raise UserError(f"Snakemake does not take these options: {mistake}") from None
        raise
    except Exception as error:
        raise UserError(format_exception_to_string(error).strip()) from None
    sys.exit(0 if succeeded else 1)


def snakemake_arguments(arguments: list[str]) -> list[str]:
    given, added, profiles = list(arguments), ["--snakefile", str(HOME / "Snakefile")], []
    if (at := _config_position(given)) is not None:
        config = here_or_bundled(Path(given.pop(at)))
        read_config(config)  # Snakemake reads it first, and would say less about a slip in the YAML
        added += ["--configfile", str(config)]
    for at, argument in enumerate(given):
        if argument.startswith("--profile="):
            profiles.append(_profile(argument.partition("=")[2]))
            given[at] = f"--profile={profiles[-1]}"
        elif given[at - 1 : at] == ["--profile"]:
            profiles.append(_profile(argument))
            given[at] = profiles[-1]
    # Snakemake would take any file or folder named `default` for the workflow's profile.
    if not any(each.startswith("--workflow-profile") for each in given):
        own = Path("profiles/default")
        added += ["--workflow-profile", str(own.absolute() if own.is_dir() else HOME / own)]
    if not any(each.startswith(SETS_CORES) for each in given) and not any(map(_sets_cores, profiles)):
        added += ["--cores", "all"]
    return given + added


def _profile(name: str) -> str:
    found = here_or_bundled(Path(name))
    return name if found == Path(name) else str(found.resolve())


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

"""Running the workflow from Python.

It gets a process of its own, as Snakemake wants the event loop, the signals and the exit to itself.
"""

import json
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from cohortbench.errors import UserError
from cohortbench.interface import relay
from cohortbench.interface.notebooks import screen_here
from cohortbench.interface.results import Results, results_of
from cohortbench.workflow.interrupts import STOPPED
from cohortbench.workflow.screens import Progress

LINES_QUOTED = 15


def run_config(config: Any, cores: int | None, options: Sequence[str], quiet: bool) -> Results:
    arguments, screen = _arguments(config, cores, options), screen_here()
    planned, cause, other = None, "", deque[str](maxlen=LINES_QUOTED)
    try:
        with closing(_calls(arguments)) as calls:
            for name, *values in calls:
                if name == "planned":
                    planned = values
                elif name == "fail":
                    cause = values[0]
                elif name == "ended" and (values[0] or not planned):
                    raise UserError(cause or "\n".join([*other, f"The run ended with status {values[0]}."]))
                elif name == "show" and not quiet:
                    screen.show(Progress(*values))
                elif name in ("say", "print") and not quiet:
                    screen.say(values[0])
                other += values * (name == "print")
    except KeyboardInterrupt:
        screen.fail(STOPPED)
        raise
    finally:
        screen.clear()
    assert planned
    return results_of(Path(planned[0]), {name: Path(path) for name, path in planned[1].items()})


def _arguments(config: Any, cores: int | None, options: Sequence[str]) -> list[str]:
    if isinstance(options, str):
        raise UserError(f"`options` is a list of Snakemake's arguments, such as {options.split()}.")
    if cores is not None and not (str(cores).isdigit() and int(cores) > 0):
        raise UserError(f"`cores` is a whole number from 1, or None for all of them, not {cores!r}.")
    if isinstance(config, Mapping):
        from cohortbench.interface.configs import kept

        config = kept(config)
    elif not isinstance(config, str | os.PathLike | None):
        raise UserError(
            f"Expected a config or the path of one, not a {type(config).__name__}. "
            "`cohortbench.init` makes one."
        )
    # With ./ before it, no file's name is taken for an option or a goal.
    file = [os.path.join(os.curdir, Path(config).expanduser())] if config else []  # noqa: PTH118
    return [*file, *map(str, options), *["--cores", str(cores)] * (cores is not None)]


def _calls(arguments: list[str]) -> Generator[list[Any], None, None]:
    """What the run would show, as it comes, and then its status. A run that is not heard out is stopped."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", relay.__name__, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # a second Ctrl-C would interrupt the cancelling of a cluster's jobs
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                printed, _, call = line.rstrip("\n").partition(relay.MARK)
                yield from [["print", printed]] * bool(printed or not call)
                yield from [json.loads(call)] if call else []
        except BaseException:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
            raise
    yield ["ended", process.returncode]

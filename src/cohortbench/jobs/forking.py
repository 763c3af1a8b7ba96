"""The parent of a run's jobs on one machine, which `workflow/launcher.py` starts and talks to.

It only imports and forks. It never holds a cohort or runs a user's code, so each job starts clean.
"""

import gc
import json
import os
import runpy
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from cohortbench.cores import collect_seldom, use_one_thread


def serve() -> None:
    use_one_thread()
    collect_seldom()
    answers, nowhere = os.dup(1), os.open(os.devnull, os.O_RDWR)
    for stream in (1, 2):  # whatever an import has to say, the job that needs it will say in its log
        os.dup2(nowhere, stream)
    logs: dict[int, str] = {}  # of the running jobs, by process

    def answer(*_: Any) -> None:
        """A handler of SIGCHLD, so that no import holds up the news of a job's end."""
        for job in list(logs):
            with suppress(ChildProcessError):  # a second signal came in the middle of this one
                if (ended := os.waitpid(job, os.WNOHANG))[0]:
                    line = json.dumps([logs.pop(job), os.waitstatus_to_exitcode(ended[1])])
                    os.write(answers, f"{line}\n".encode())

    signal.signal(signal.SIGCHLD, answer)
    _import(["jobs.entry", "jobs.rules", "engine.batch"])
    for folder, command, log, imports in map(json.loads, sys.stdin):
        if not (job := os.fork()):
            os.close(answers)
            os.dup2(nowhere, 0)
            _become(folder, command, log)
        logs[job] = log
        answer()  # it may have ended already
        _import(imports)


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        with suppress(Exception):
            import_module(f"cohortbench.{module}")
    if kernels := sys.modules.get("cohortbench.methods.kernels"):
        with suppress(Exception):
            kernels.start_numba()
    gc.freeze()


def _become(folder: str, command: list[str], log: str) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.chdir(folder)
        file = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        for stream in (1, 2):
            os.dup2(file, stream)
        sys.argv = command
        runpy.run_path(command[0], run_name="__main__")
    except BaseException:
        traceback.print_exc()
    finally:  # a script ends the process itself, and nothing may return into the parent's loop
        os._exit(1)


if __name__ == "__main__":
    serve()

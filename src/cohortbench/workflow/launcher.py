"""Starting jobs as forks of one process (`jobs/forking.py`), so that a run imports each library once."""

import atexit
import json
import subprocess
import sys
import threading
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from cohortbench.home import HOME

# The scripts in the order in which they run, with their slow modules beside the engine. `check` has none
# here, as it comes first and no other job needs its readers.
SLOW_IMPORTS: Mapping[str, Sequence[str]] = {
    "download": (),
    "check": (),
    "cells": (),
    "scores": (),
    "model": ("commands.saving", "appraisal.stored"),
    "report": ("report.study",),
    "finish": (),
}


class Launcher:
    def __init__(self) -> None:
        self._imports: dict[str, Sequence[str]] = {}
        self._parent: _Parent | None = None
        self._lock = threading.Lock()

    def start(self) -> "_Parent":
        """The sooner it is called, the more of the first imports are done while Snakemake starts."""
        with self._lock:
            if self._parent is None or self._parent.gone:
                self._parent = _Parent()
            return self._parent

    def expect(self, scripts: Collection[str], targets: Collection[str]) -> None:
        """While a job runs, what the next of these scripts needs is imported. Cells need their methods."""
        self._imports = {name: modules for name, modules in SLOW_IMPORTS.items() if name in scripts}
        if "cells" in scripts:
            self._imports["cells"] = [f"methods.{each.partition(':')[0]}" for each in targets]

    def run(self, script: str, receipt: str, threads: int, log: str) -> None:
        """Returns when the job has succeeded. Snakemake calls it from a thread for each job."""
        command = [str(HOME / "scripts" / f"{script}.py"), receipt, str(threads)]
        if status := self.start().fork(command, log, self._imports_after(script)).result():
            raise subprocess.CalledProcessError(status, command)

    def _imports_after(self, script: str) -> Sequence[str]:
        later = list(SLOW_IMPORTS)[list(SLOW_IMPORTS).index(script) + 1 :]
        return next(filter(None, map(self._imports.get, later)), ())


class _Parent:
    """It reads a line for each job to start, and writes one with the status of each that ends."""

    def __init__(self) -> None:
        # -P keeps the user's folder off the import path, where a file could hide a library.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cohortbench.jobs.forking"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._jobs: dict[str, Future[int]] = {}  # by log
        self.gone = False
        threading.Thread(target=self._listen, daemon=True).start()
        atexit.register(self._end)

    def fork(self, command: Sequence[str], log: str, imports: Sequence[str]) -> Future[int]:
        assert self._process.stdin
        ended = self._jobs[log] = Future[int]()
        with suppress(OSError):  # it is gone, which `_listen` finds too
            self._process.stdin.write(json.dumps([str(Path.cwd()), command, log, imports]).encode() + b"\n")
            self._process.stdin.flush()
        if self.gone:
            self._fail_jobs()
        return ended

    def _listen(self) -> None:
        for log, status in map(json.loads, self._process.stdout or ()):
            self._jobs.pop(log).set_result(status)
        self.gone = True
        self._fail_jobs()

    def _fail_jobs(self) -> None:
        with suppress(KeyError):
            while True:
                self._jobs.popitem()[1].set_result(1)

    def _end(self) -> None:
        self._process.kill()
        self._process.wait()


LAUNCHER = Launcher()

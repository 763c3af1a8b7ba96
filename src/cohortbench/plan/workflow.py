"""What the Snakefile needs to know, from Snakemake's `workflow` object."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from cohortbench.plan.errors import UserError
from cohortbench.plan.home import HOME
from cohortbench.plan.plan import load_plan, results_folder
from cohortbench.plan.receipts import receipt_path
from cohortbench.plan.run import Run, freeze, lock, schedule, thaw

CLUSTER_THREADS = 4


class Bench:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._lock: IO[bytes] | None = None
        with _plain_exit():
            self.run = self._planned()
        results = self.run.plan.results
        self._results = Path(os.path.relpath(results)) if results.is_relative_to(Path.cwd()) else results

    def _planned(self) -> Run:
        workflow = self._workflow
        if len(files := workflow.overwrite_configfiles or []) > 1:
            raise UserError("Give one config file: cohortbench merges no configs.")
        # Snakemake's own `config` would merge the user's studies into the default ones.
        path, overrides = Path(files[0]) if files else None, workflow.config_settings.config
        if not workflow.is_main_process:
            return thaw(results_folder(path, overrides))
        forcing = workflow.dag_settings
        forced = forcing is not None and (forcing.forceall or "cells" in forcing.forcerun)
        return schedule(load_plan(path, overrides), forced)

    def begin(self) -> None:
        with _plain_exit():
            self._lock = lock(self.run.plan.results)
            freeze(self.run)

    def path(self, *parts: str) -> str:
        """A file in the results folder."""
        return str(self._results.joinpath(*parts))

    def receipt(self, name: str) -> str:
        return str(receipt_path(self._results, name))

    def receipts(self, names: Iterable[str]) -> list[str]:
        return [self.receipt(name) for name in names]

    def command(self, script: str) -> list[str]:
        # -P keeps scripts/ off the import path, where it could hide a user's module.
        return [sys.executable, "-P", str(HOME / "scripts" / f"{script}.py")]

    def threads(self, wildcards: Any) -> int:
        """A batch spreads itself over all the cores of this machine."""
        workflow, plan = self._workflow, self.run.plan
        here = workflow.is_main_process and not workflow.non_local_exec
        cores = workflow.cores if here else CLUSTER_THREADS
        return int(
            min(cores, len(plan.batches[wildcards.batch].cells)) if plan.config.cells_per_job else cores
        )


@contextmanager
def _plain_exit() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback of the Snakefile."""
    try:
        yield
    except UserError as error:
        print(f"\n{error}\n", file=sys.stderr, flush=True)
        os._exit(1)

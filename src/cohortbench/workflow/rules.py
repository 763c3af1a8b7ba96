"""What the Snakefile needs to know, from Snakemake's `workflow` object."""

import gc
import math
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from snakemake.settings.enums import Quietness

from cohortbench.errors import UserError
from cohortbench.plan import costs
from cohortbench.plan.batches import Batch
from cohortbench.plan.cells import Cell
from cohortbench.plan.plan import load_plan, results_folder
from cohortbench.plan.studies import Study
from cohortbench.store.layout import LOGS
from cohortbench.store.lock import lock
from cohortbench.store.receipts import receipt_path
from cohortbench.workflow.folders import owner_of, refuse_clashes
from cohortbench.workflow.interrupts import leave_interrupts_to_snakemake, stop_plainly_on_interrupt
from cohortbench.workflow.launcher import LAUNCHER
from cohortbench.workflow.listening import Listener, wants_detail
from cohortbench.workflow.narration import Narrator
from cohortbench.workflow.run import Run, freeze, schedule, thaw
from cohortbench.workflow.screens import Screen, local_screen
from cohortbench.workflow.slurm import poll_steadily

CLUSTER_THREADS = 2  # fits any node; --set-threads cells=N asks for more


class Rules:
    screen: ClassVar[Screen | None] = None  # set by a program that shows the run elsewhere

    def __init__(self, workflow: Any) -> None:
        if workflow.is_main_process:  # on a cluster, not every Snakemake that reads the rules runs a job
            LAUNCHER.start()
        gc.freeze()  # of Snakemake's imports, which the collector would walk while planning and again at exit
        self._workflow = workflow
        self._lock: object = None
        plain = wants_detail(workflow.output_settings) or not workflow.is_main_process
        self._screen = self.screen or (Screen() if plain else local_screen())
        with _plain_exit(self._screen):
            self.run = self._planned()
            self._batches = {name: self.run.plan.batches[key] for key, name in self.run.batches.items()}
            results = self.run.plan.results
            self._results = results.relative_to(Path.cwd()) if results.is_relative_to(Path.cwd()) else results
            if set(str(self._results)) & set("{}"):
                raise UserError(f"Snakemake takes no {{ or }} in a path. Move `results` from {results}.")
        if workflow.is_main_process:
            folders = {name: each.path for name, each in self.run.folders.items()}
            self._screen.planned(self.run.plan.file, folders)
            quiet = bool({Quietness.ALL, Quietness.PROGRESS} & set(workflow.output_settings.quiet or ()))
            self._narrator = Narrator(self.run, self._screen, quiet)
            self._listener = Listener(workflow, self._narrator, self._goal, self._up_to_date)

    def _planned(self) -> Run:
        workflow = self._workflow
        if len(files := workflow.overwrite_configfiles or []) > 1:
            raise UserError("Give one config file: cohortbench merges no configs.")
        # Snakemake's own `config` would merge the user's studies into the default ones.
        path, overrides = Path(files[0]) if files else None, workflow.config_settings.config
        if not workflow.is_main_process:
            return thaw(results_folder(path, overrides))
        return schedule(load_plan(path, overrides))

    def begin(self) -> None:
        asked = self._workflow.dag_settings
        with _plain_exit(self._screen):
            refuse_clashes(self.run.plan, self.run.folders, reported=self._goal() == "all")
            self._lock = lock(self.run.plan.results)
            self._claim()
            # A forced job would otherwise find its cells present, and compute nothing.
            freeze(run := replace(self.run, forced=asked.forceall or "cells" in asked.forcerun))
            jobs = list(self._workflow.dag.needrun_jobs())
            self._narrator.begin(run, [Path(job.log[0]).stem for job in jobs if job.log])
        if self._workflow.non_local_exec:
            poll_steadily()
            leave_interrupts_to_snakemake()
        else:
            stop_plainly_on_interrupt()
            targets = [each.spec.target for each in self.run.plan.methods if not each.is_own]
            LAUNCHER.expect({job.rule.name.partition("_")[0] for job in jobs}, targets)

    def end(self) -> None:
        """The scheduler leaves timers running, for which Python would wait a second before it exits."""
        self._listener.succeeded = True
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()

    def _up_to_date(self) -> None:
        """A config that was only renamed has no job to run, and yet its folders are now its own."""
        with suppress(OSError):  # a finished folder may be read-only
            self._claim()
        self.end()

    def _claim(self) -> None:
        for name, folder in self.run.folders.items():
            folder.claim(owner_of(self.run.plan, self.run.plan.studies[name]))

    def _goal(self) -> str:
        return "scores" if set(self._workflow.dag_settings.targets) == {"scores"} else "all"

    def study_file(self, study: str, name: str) -> str:
        return str(self._results / self.run.folders[study].path.name / name)

    def receipt(self, name: str) -> str:
        return str(receipt_path(self._results, name))

    def receipts(self, names: Iterable[str]) -> list[str]:
        return [self.receipt(name) for name in names]

    def log(self, name: str) -> str:
        return str(self._results / LOGS / f"{name}.log")

    def threads(self, wildcards: Any) -> int:
        """A batch spreads itself over all the cores of this machine."""
        workflow, plan = self._workflow, self.run.plan
        here = workflow.is_main_process and not workflow.non_local_exec
        cores = workflow.cores if here else CLUSTER_THREADS
        return int(min(cores, len(self._batch(wildcards).cells)) if plan.config.cells_per_job else cores)

    # Snakemake asks a function that takes `input` only once the inputs exist: here, after the check.

    def memory(self, wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        return costs.megabytes(self._batch(wildcards).cells, threads) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        """With room for a slow node. A job that runs out loses no cell."""
        return math.ceil(10 + 3 * costs.seconds(self._batch(wildcards).cells) / 60 / threads) * 2 ** (
            attempt - 1
        )

    def model_memory(self, wildcards: Any, input: Any, attempt: int) -> int:
        return costs.megabytes(self._candidates(wildcards)[1], 1) * 2 ** (attempt - 1)

    def model_minutes(self, wildcards: Any, input: Any, attempt: int) -> int:
        """Refits of the slowest cell: no more than it had itself, and as many again for each added column."""
        study, cells = self._candidates(wildcards)
        seconds = max(costs.seconds([cell]) for cell in cells) * (3 + len(study.settings.added_value))
        return math.ceil(10 + 3 * seconds / 60) * 2 ** (attempt - 1)

    def _candidates(self, wildcards: Any) -> tuple[Study, list[Cell]]:
        name, dataset = self.run.every_model[
            f"model.{wildcards.place}-{wildcards.key}-{wildcards.generation}"
        ]
        study = self.run.plan.studies[name]
        return study, [cell for cell in study.every_cell if cell.dataset == dataset]

    def _batch(self, wildcards: Any) -> Batch:
        return self._batches[f"cells-{wildcards.batch}-{wildcards.generation}"]


@contextmanager
def _plain_exit(screen: Screen) -> Iterator[None]:
    """Snakemake would wrap the message in a traceback of the Snakefile."""
    try:
        yield
    except (UserError, OSError) as error:
        screen.fail(str(error))
        os._exit(1)

"""What the benchmarks share: the cohorts, a call's CPU time, and a command's wall time and memory."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import yaml
from threadpoolctl import threadpool_limits

from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.cohorts.load import load
from cohortbench.home import HOME
from cohortbench.outcomes import Outcome
from cohortbench.plan.plan import make_plan

RATIOS = [10, 50, 100, 150, 200]


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float  # of the largest job, with its workers; 0 unless asked for


def machine() -> str:
    return f"{len(os.sched_getaffinity(0))} cores, {platform.machine()}, Python {platform.python_version()}"


def cpu_seconds(work: Callable[[], object]) -> float:
    """On one thread: the least of up to five runs, or one run of something slow."""
    times: list[float] = []
    with threadpool_limits(1):
        while len(times) < 5 and sum(times) < 0.3:
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def catalogue_cohort(name: str) -> Cohort:
    return load(make_plan({"studies": {"any": {"datasets": name}}}, Path.cwd()).cohort_specs[0])


def four_cohorts() -> dict[str, Cohort]:
    """Small, medium, long and wide. The wide one is synthetic, with signal in ten columns."""
    random = np.random.default_rng(0)
    x = random.gamma(9, size=(200, 5000)).round(3)
    y = (x[:, :10].sum(axis=1) + random.normal(0, 5, 200) > 96).astype(np.int64)
    columns = tuple(Column(f"x{at}", "numeric") for at in range(5000))
    wide = Cohort("wide", x, Outcome(y), columns, "event", Categories(("0", "1"), y))
    return {name: catalogue_cohort(name) for name in ("hepatitis", "mi_complications", "gusto")} | {
        "wide": wide
    }


def as_frame(cohort: Cohort) -> pd.DataFrame:
    """Every column as numbers, and the outcome as `event`."""
    return pd.DataFrame(cohort.x, columns=cohort.names).assign(event=cohort.y)


def snakemake(
    folder: Path, config: dict | None, *arguments: str, cores: int = 2, memory: bool = False
) -> Timed:
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", str(HOME / "Snakefile"), "-c", str(cores)]
    if config is not None:
        (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        command += ["--configfile", "config.yaml"]
    return timed(command, folder, memory)


def timed(command: list[str], folder: Path, memory: bool = False) -> Timed:
    log, peak, start = folder / "log.txt", 0.0, time.perf_counter()
    with log.open("w") as stream:
        process = psutil.Popen(command, cwd=folder, stdout=stream, stderr=subprocess.STDOUT)
        while memory and process.poll() is None:
            peak = max(peak, _largest_job(process))
            time.sleep(0.1)
        if process.wait():
            sys.exit(log.read_text())
    return Timed(time.perf_counter() - start, peak / 1e6)


def _largest_job(process: psutil.Process) -> float:
    """With its workers and the parent that it was forked from. Pages that they share are counted once."""
    try:
        jobs = [
            [parent, job, *job.children(recursive=True)]
            for parent in process.children()
            for job in parent.children()
        ] or [[process]]
        return max(sum(each.memory_full_info().pss for each in job) for job in jobs)
    except psutil.Error:
        return 0.0

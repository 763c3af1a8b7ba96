"""How much of the machine this process may use. Libraries are imported on use, as many runs never ask."""

import gc
import os
from contextlib import suppress
from pathlib import Path

THREAD_LIMITS = (
    "OMP_NUM",
    "OPENBLAS_NUM",
    "MKL_NUM",
    "NUMBA_NUM",
    "NUMEXPR_NUM",
    "GOTO_NUM",
    "VECLIB_MAXIMUM",
)


def usable_cores() -> int:
    """A scheduler's allocation and a container's quota count."""
    from loky import cpu_count

    return int(cpu_count())


def usable_bytes() -> int:
    import psutil

    with suppress(OSError, ValueError):  # there is no container, or it has no limit
        return min(int(Path("/sys/fs/cgroup/memory.max").read_text()), psutil.virtual_memory().total)
    return int(psutil.virtual_memory().total)


def collect_seldom() -> None:
    """Looking for garbage during imports finds nothing, and costs a fifth of their time."""
    gc.set_threshold(100_000)


def use_one_thread() -> None:
    """Call before NumPy is imported. Cores go to workers, and results do not depend on how sums are split."""
    os.environ.update({f"{library}_THREADS": "1" for library in THREAD_LIMITS})
    if hasattr(os, "sched_getaffinity"):
        # One place of all our cores binds nothing. Without it, OpenMP asks the system for them dozens of
        # times for each of XGBoost's trees, which is a tenth of a small fit.
        os.environ["OMP_PLACES"] = "{" + ",".join(map(str, sorted(os.sched_getaffinity(0)))) + "}"

"""One run at a time in a results folder."""

from pathlib import Path

from filelock import BaseFileLock

from cohortbench.errors import UserError
from cohortbench.locks import acquired
from cohortbench.store.layout import LOCK


def lock(results: Path) -> BaseFileLock:
    """Hold the results folder until the lock is released or this process ends, however it ends."""
    try:
        held = acquired(results / LOCK, 0)
    except OSError as error:
        raise UserError(
            f"Cannot write to the results folder {results}: {error.strerror}. Choose another with `results`."
        ) from None
    if held is None:
        marker = results / f"{LOCK}.held"
        stale = f" If it was killed on another machine, delete {marker}." if marker.exists() else ""
        raise UserError(
            f"Another run is using the results folder {results}. Wait for it to end, or stop it.{stale}"
        )
    return held

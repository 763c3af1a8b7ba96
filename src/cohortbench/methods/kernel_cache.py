"""Keeping Numba's cache right when several jobs compile at once."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

from cohortbench.locks import acquired

PATIENCE = 300  # seconds; no file takes a tenth of that to compile


def cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Numba numbers its cache files without a lock, so two jobs could save different code under one name.

    So it compiles under a lock in the cache's own folder. Where there can be none, it saves nothing.
    """
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return numba.njit(**options)(function)
    compile_ = dispatcher.compile
    path = Path(dispatcher.stats.cache_path) / f"{function.__module__}.lock"

    def locked(signature: Any) -> Any:
        lock = None
        with suppress(OSError):
            lock = acquired(path, PATIENCE)
        if lock is None:
            unsaved = numba.njit(**options)(function)
            unsaved.compile(signature)
            [compiled] = unsaved.overloads.values()
            dispatcher.add_overload(compiled)
            return compiled.entry_point
        try:
            return compile_(signature)
        finally:
            lock.release()

    dispatcher.compile = locked
    return dispatcher

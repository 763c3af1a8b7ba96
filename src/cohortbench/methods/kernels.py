"""Compiling loops with Numba, cached on disk."""

import fcntl
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_compiling: set[str] = set()


def kernel(function: Function) -> Function:
    """Compile on first use. A kernel calls only kernels of its own file, whose edits the cache notices."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they use vector instructions. NaN keeps its meaning."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    options: dict[str, Any] = {"fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither the install nor the user's cache folder can be written: compile in each process.
        return cast(Function, numba.njit(**options)(function))
    dispatcher.compile = _one_at_a_time(dispatcher.compile, inspect.getfile(function))
    return cast(Function, dispatcher)


def _one_at_a_time(compile_: Callable[[Any], Any], source: str) -> Callable[[Any], Any]:
    """Numba numbers its cache files without a lock, so two jobs could save different code under one name."""

    def locked(signature: Any) -> Any:
        if source in _compiling:
            return compile_(signature)
        with Path(source).open("rb") as lock:
            with suppress(OSError):  # some network file systems lock no read-only file
                fcntl.flock(lock, fcntl.LOCK_EX)
            _compiling.add(source)
            try:
                return compile_(signature)
            finally:
                _compiling.discard(source)

    return locked

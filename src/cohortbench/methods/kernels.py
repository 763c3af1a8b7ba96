"""Compiling loops with Numba, cached on disk."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from numba.extending import overload

from cohortbench.methods.kernel_cache import cached

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use. A kernel calls only kernels of its own file, whose edits the cache notices."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they use vector instructions. NaN keeps its meaning."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    """Called by another kernel, it is compiled without an entry from Python or a cache file of its own."""
    options: Any = {"fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    from_python = cached(function, options)

    @wraps(from_python, updated=())
    def either(*arguments: Any) -> Any:
        return from_python(*arguments)

    overload(either, jit_options=options, strict=False)(lambda *_: function)
    return cast(Function, either)


@kernel
def start_numba() -> None:
    """A process's first kernel takes 0.3 s to load, whichever it is. Forks made after this one are spared."""

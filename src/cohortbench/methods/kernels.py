"""Compiling loops with Numba, cached on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from cohortbench.methods.kernel_cache import cached

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use. A kernel calls only kernels of its own file, whose edits the cache notices."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they use vector instructions. NaN keeps its meaning."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    options: dict[str, Any] = {"fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, cached(function, options))


@kernel
def start_numba() -> None:
    """A process's first kernel takes 0.3 s to load, whichever it is. Forks made after this one are spared."""

"""Computing each stage once for all the cells that need it, in bounded memory."""

import functools
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, is_dataclass
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

from cohortbench.methods.table import Table

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass
class FitLog:
    """What a stretch of work noted, and the CPU seconds it would have cost with nothing shared."""

    notes: dict[str, None] = field(default_factory=dict)
    seconds: float = 0.0

    def add(self, other: "FitLog") -> None:
        self.notes |= other.notes
        self.seconds += other.seconds


class Memo:
    """Results by stage and input. Tables and forests cannot push out small, costly results."""

    LARGE = 1 << 19

    def __init__(self, small: int, large: int = 0) -> None:
        """The bytes that results of each kind may take. Large ones get at least as many as small ones."""
        self._small: LRUCache[Hashable, Any] = LRUCache(small, getsizeof=lambda entry: entry[2])
        self._large: LRUCache[Hashable, Any] = LRUCache(max(small, large), getsizeof=lambda entry: entry[2])

    def get(self, key: Hashable) -> tuple[Any, FitLog, int] | None:
        return self._small.get(key) or self._large.get(key)

    def put(self, key: Hashable, value: Any, fit_log: FitLog) -> None:
        size = 1000 + _size(value)
        shelf = self._large if size > self.LARGE else self._small
        if size <= shelf.maxsize:
            shelf[key] = (value, fit_log, size)


_memo: ContextVar[Memo | None] = ContextVar("memo", default=None)
_fit_log: ContextVar[FitLog | None] = ContextVar("fit_log", default=None)


@contextmanager
def sharing(memo: Memo | None) -> Iterator[None]:
    """Use this memo inside the block. `None` suits a search whose many fits nobody will ask for again."""
    token = _memo.set(memo)
    try:
        yield
    finally:
        _memo.reset(token)


@contextmanager
def logging_fits() -> Iterator[FitLog]:
    """Collect notes and CPU time. An enclosing log gets the notes and the reused time too."""
    fit_log, start = FitLog(), time.process_time()
    token = _fit_log.set(fit_log)
    try:
        yield fit_log
    finally:
        _fit_log.reset(token)
        charge(fit_log)
        fit_log.seconds += time.process_time() - start


def charge(fit_log: FitLog) -> None:
    """Count work that was done earlier as part of the present work."""
    if (present := _fit_log.get()) is not None:
        present.add(fit_log)


def note(message: str) -> None:
    """Tell the user something about this fit. It ends up among the cell's warnings."""
    charge(FitLog({message: None}))


def shared(stage: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Memoise a pure function of tables and hashable values, such as methods. Results are read-only."""

    @functools.wraps(stage)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        memo = _memo.get()
        if memo is None:
            return stage(*args, **kwargs)
        key = (stage, *kwargs, *(a.digest if isinstance(a, Table) else a for a in (*args, *kwargs.values())))
        if entry := memo.get(key):
            charge(entry[1])
            return entry[0]
        with logging_fits() as fit_log:
            result = stage(*args, **kwargs)
        memo.put(key, result, fit_log)
        return result

    return lookup


def _size(value: Any) -> int:
    if hasattr(value, "nbytes"):
        return 100 + value.nbytes
    if is_dataclass(value):
        return _size(vars(value))
    if isinstance(value, dict):
        return _size(list(value.values()))
    if isinstance(value, tuple | list):
        return 50 + sum(map(_size, value))
    return len(value) if isinstance(value, bytes) else 50

"""Which worker does what next."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple


class Task(NamedTuple):
    """Cells that share a selector and a classifier, on one training set."""

    cells: tuple[int, ...]
    training: int
    new_method: bool = False  # no earlier cells of the batch use one of their methods


class Queues:
    """Every stage belongs to one training set, so a worker that keeps to its own sets repeats no work.

    One that runs out takes from the far end of the longest queue, where it disturbs the owner least.

    First of all, each new method is tried once, by whichever worker is idle. After an install that compiles
    its kernels, and workers that met them in step would wait for each other.
    """

    def __init__(self, tasks: Iterable[Task], workers: int) -> None:
        self._queues: list[deque[Task]] = [deque() for _ in range(workers)]
        self._untried: set[tuple[int, ...]] = set()
        for task in tasks:
            self._queues[task.training % workers].append(task)
            if task.new_method:
                self._untried.add(task.cells)

    def take(self, worker: int, idle: bool) -> Task | None:
        own = self._queues[worker]
        if self._untried and (trial := next((each for each in own if each.cells in self._untried), None)):
            if not idle:
                return None
            self._untried.remove(trial.cells)
            own.remove(trial)
            return trial
        if own:
            return own.popleft()
        longest = max(self._queues, key=len)
        return longest.pop() if longest and idle else None

    def put_back(self, worker: int, tasks: list[Task]) -> None:
        self._queues[worker].extendleft(reversed(tasks))

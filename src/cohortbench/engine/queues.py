"""Which worker does what next."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple


class Task(NamedTuple):
    """Cells that share a selector and a classifier, on one training set."""

    cells: tuple[int, ...]
    training: int


class Queues:
    """Every stage belongs to one training set, so a worker that keeps to its own sets repeats no work.

    One that runs out takes from the far end of the longest queue, where it disturbs the owner least.
    """

    def __init__(self, tasks: Iterable[Task], workers: int) -> None:
        self._queues: list[deque[Task]] = [deque() for _ in range(workers)]
        for task in tasks:
            self._queues[task.training % workers].append(task)

    def take(self, worker: int, may_steal: bool) -> Task | None:
        if self._queues[worker]:
            return self._queues[worker].popleft()
        longest = max(self._queues, key=len)
        return longest.pop() if longest and may_steal else None

    def put_back(self, worker: int, tasks: list[Task]) -> None:
        self._queues[worker].extendleft(reversed(tasks))

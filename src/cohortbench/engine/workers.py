"""Forked workers, watched so that a crash or an endless fit costs only the cell that it happened in."""

import gc
import multiprocessing
import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait
from typing import Any

from cohortbench.engine.queues import Queues, Task

Step = tuple[int, int]  # a cell and a training set


class Lost(str):
    """In place of a step's result: why its worker gave none."""


class _Worker:
    def __init__(self, work: Callable[[int, int], Any], others: list[Connection]) -> None:
        self.line, far_end = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(work, far_end, [self.line, *others])
        )
        self.process.start()
        far_end.close()
        self.steps: deque[Step] = deque()  # sent and not yet answered; it is working on the first
        self.since = time.monotonic()

    def send(self, steps: list[Step]) -> None:
        if not self.steps:
            self.since = time.monotonic()
        self.steps += steps
        try:
            self.line.send(steps)
        except OSError:
            self.process.kill()  # it is gone, which the next read reports

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.line.close()


def _serve(work: Callable[[int, int], Any], line: Connection, inherited: list[Connection]) -> None:
    # With the parent's ends closed here, its death ends the line, and so this worker.
    for other in inherited:
        other.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            for step in line.recv():
                line.send(work(*step))
    except (EOFError, ConnectionError):
        return


def run_tasks(
    tasks: list[Task],
    work: Callable[[int, int], Any],
    wanted: Callable[[int, int], bool],
    count: int,
    time_limit: float | None,
) -> Iterator[tuple[int, int, Any]]:
    """Yield (cell, training, result of `work` or `Lost`) for every step that is still `wanted`."""
    queues = Queues(tasks, count := min(count, len(tasks)))
    spent: Counter[int] = Counter()
    workers: list[_Worker] = []
    gc.freeze()  # the collector would otherwise copy the parent's pages into every worker
    try:
        for _ in range(count):
            workers.append(_Worker(work, [worker.line for worker in workers]))
        while True:
            for at, worker in enumerate(workers):
                _supply(worker, at, queues, wanted)
            if not (busy := [worker.line for worker in workers if worker.steps]):
                return
            ready = wait(busy, 0.1 if time_limit else None)
            for at, worker in enumerate(workers):
                if not worker.steps or (answer := _answer(worker, ready, spent, time_limit)) is None:
                    continue
                yield answer
                if isinstance(answer[2], Lost):
                    worker.end()
                    queues.put_back(at, [Task((cell,), training) for cell, training in worker.steps])
                    workers[at] = _Worker(work, [other.line for other in workers])
    finally:
        for worker in workers:
            worker.end()


def _supply(worker: _Worker, at: int, queues: Queues, wanted: Callable[[int, int], bool]) -> None:
    """Keep a step in reserve, so that the worker does not idle while the parent writes a cell."""
    while len(worker.steps) < 3 and (task := queues.take(at, idle=not worker.steps)):
        if steps := [(cell, task.training) for cell in task.cells if wanted(cell, task.training)]:
            worker.send(steps)


def _answer(
    worker: _Worker, ready: list[Any], spent: Counter[int], time_limit: float | None
) -> tuple[int, int, Any] | None:
    cell, training = worker.steps[0]
    now = time.monotonic()
    milliseconds = spent[cell] + round(1000 * (now - worker.since))
    if time_limit and milliseconds > 1000 * time_limit:
        result: Any = Lost(f"It passed the time limit of {time_limit:g} s.")
    elif worker.line not in ready:
        return None
    else:
        try:
            result = worker.line.recv()
        except (EOFError, OSError):  # the second if it died halfway through a large answer
            worker.process.join()
            result = Lost(f"The worker process died ({_cause(worker.process.exitcode or 0)}).")
    worker.steps.popleft()
    spent[cell], worker.since = milliseconds, now
    return cell, training, result


def _cause(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return "killed, perhaps for lack of memory"
    return signal.strsignal(-exit_code) or "by a signal" if exit_code < 0 else f"exit code {exit_code}"

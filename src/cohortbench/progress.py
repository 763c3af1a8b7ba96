"""Progress in cells, as plain lines that read as well in a cluster's log as in a terminal."""

import sys
import time
from collections import Counter


class Progress:
    def __init__(self, name: str, total: int) -> None:
        self._name, self._total = name, total
        self._statuses: Counter[str] = Counter()
        self._start = self._shown = time.monotonic()

    def add(self, status: str) -> None:
        self._statuses[status] += 1
        now, done = time.monotonic(), self._statuses.total()
        # Every 2 s at first, and less often as the batch goes on.
        if done == self._total or now - self._shown > min(2 + (now - self._start) / 10, 30):
            self._shown = now
            others = "".join(f", {self._statuses[s]} {s}" for s in ("skipped", "failed") if self._statuses[s])
            say(f"{self._name}: {done} of {self._total} cells computed{others} ({now - self._start:.0f} s)")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

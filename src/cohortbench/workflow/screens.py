"""Where a run speaks: a terminal with a progress bar, or plain lines for a pipe or a cluster's log."""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO


@dataclass(frozen=True)
class Progress:
    doing: str
    share: float  # of the expected work
    seconds_left: float | None = None  # None until the pace is known

    @property
    def words(self) -> str:
        left = "" if self.seconds_left is None else f", about {duration(self.seconds_left)} left"
        return f"{self.share:4.0%}  {self.doing}{left}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Screen:
    """Plain lines. Findings and results go to standard output, progress and failures to standard error."""

    def __init__(self) -> None:
        self._start = self._shown = time.monotonic()

    def planned(self, config: Path, folders: Mapping[str, Path]) -> None:
        """For a program that started the run, and will read the folder of each study."""

    def say(self, text: str) -> None:
        self.clear()
        _write(text, sys.stdout)

    def fail(self, cause: str) -> None:
        self.clear()
        _write(f"\n{cause}", sys.stderr)

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        # Every 10 s at first, and less often as the run goes on.
        if now - self._shown > min(max(10, (now - self._start) / 4), 300):
            self._shown = now
            _write(progress.words, sys.stderr)

    def clear(self) -> None:
        """Take away any progress bar."""


class Terminal(Screen):
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        self._bar = progress.Progress(
            progress.BarColumn(24),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("", total=1)

    def show(self, progress: Progress) -> None:
        self._bar.update(self._task, completed=progress.share, description=progress.words, refresh=True)
        if not self._bar.live.is_started:
            self._bar.start()
            self._bar.console.show_cursor()  # or a run that is killed would leave it hidden

    def clear(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def local_screen() -> Screen:
    return Terminal() if sys.stderr.isatty() and os.environ.get("TERM") != "dumb" else Screen()


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    with suppress(BrokenPipeError):  # as after `| head`, which is no reason to stop computing
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)

"""Ctrl-C on a run whose jobs are on this machine."""

import os
import signal
from contextlib import suppress
from typing import Any

STOPPED = "Stopped. Finished cells are kept, and the same command carries on from them."


def stop_plainly_on_interrupt() -> None:
    """Snakemake would report each job as failed. A run that is killed loses nothing, so it just ends."""
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _stop)


def leave_interrupts_to_snakemake() -> None:
    """It cancels the jobs on a cluster."""
    if signal.getsignal(signal.SIGINT) is _stop:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _stop(*_: Any) -> None:
    screen = os.dup(2)
    for stream in (1, 2):  # other threads would go on to describe the jobs' deaths
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os.write(screen, f"\n{STOPPED}\n".encode())
    os._exit(130)

"""Locks between processes, on any file system."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout


def acquired(path: Path, seconds: float) -> BaseFileLock | None:
    """The lock, or None if another process kept it for so long. It is freed when this process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        try:
            lock: BaseFileLock = FileLock(path, thread_local=False, fallback_to_soft=False)
            lock.acquire(seconds)
        except Timeout:
            raise
        except OSError:
            # The file system has no locks. A file that only one process can create does instead.
            lock = SoftFileLock(path.with_name(f"{path.name}.held"), thread_local=False)
            lock.acquire(seconds)
    except Timeout:
        return None
    return lock

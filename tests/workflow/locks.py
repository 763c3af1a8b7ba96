"""File systems whose locks fail, emulated for every Python process that a test starts."""

import os

FAILURES = {
    "nfs": "if operation & fcntl.LOCK_EX and fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:"
    "\n        raise OSError(errno.EBADF, 'Bad file descriptor')",
    "no locks": "raise OSError(errno.ENOSYS, 'Function not implemented')",
}
PATCH = """
import errno, fcntl, os
real = fcntl.flock
def flock(file, operation):
    {}
    return real(file, operation)
fcntl.flock = flock
"""


def failing_locks(kind, folder, path=""):
    """The environment variable that turns the emulation on."""
    (folder / "emulation").mkdir()
    (folder / "emulation" / "sitecustomize.py").write_text(PATCH.format(FAILURES[kind]))
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder / "emulation"), path]))}

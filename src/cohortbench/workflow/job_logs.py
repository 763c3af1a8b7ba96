"""Reading a job's log while the job writes it."""

from collections.abc import Iterator
from pathlib import Path

from cohortbench.progress import CELL, DONE, FAILED

LINES_QUOTED = 15


class JobLog:
    def __init__(self, path: Path) -> None:
        self.path, self.done, self._read = path, False, 0

    def new_cells(self) -> Iterator[tuple[str, str]]:
        """The status and file of each cell since the last call."""
        if self._read > (size := self._size()):  # the job was started again
            self._read = 0
        if self._read < size:
            lines = b"".join(self._bytes(self._read).rpartition(b"\n")[:2])
            self._read += len(lines)
            text = lines.decode(errors="replace")
            self.done = self.done or f"{DONE}\n" in text
            yield from CELL.findall(text)

    @property
    def said(self) -> str:
        """All that it printed for people, apart from the cause of a failure."""
        text = self._text().partition(f"{FAILED}\n")[0]
        return CELL.sub("", text).removesuffix(f"{DONE}\n").rstrip()

    def cause(self, schedulers_words: str) -> str:
        if cause := self._text().partition(f"{FAILED}\n")[2].strip():
            return cause
        guess = (
            schedulers_words or "The system may have ended it for lack of memory, or the disk may be full."
        )
        return "\n".join(
            [
                *self.said.splitlines()[-LINES_QUOTED:],
                f"A job ended without saying why; its log is {self.path}. {guess.strip()}",
                "Finished cells are kept, and the same command carries on from them.",
            ]
        )

    def _text(self) -> str:
        return self._bytes(0).decode(errors="replace")

    def _size(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:
            return 0

    def _bytes(self, start: int) -> bytes:
        try:
            with self.path.open("rb") as stream:
                stream.seek(start)
                return stream.read()
        except OSError:
            return b""

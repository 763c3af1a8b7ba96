"""What a job writes in its log for the run that follows it, which may be on another machine."""

import re
import sys

DONE = "[done]"
FAILED = "[failed]"  # the rest of the log is the cause
CELL = re.compile(r"\[cell\] (\w+) (.+)\n")


def cell_done(status: str, file: str) -> None:
    say(f"[cell] {status} {file}")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

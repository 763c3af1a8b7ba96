"""The process that runs the workflow for Python. What it would show, it sends to its parent instead."""

import json
import os
import signal
import sys
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

from cohortbench.errors import UserError
from cohortbench.workflow.screens import Progress, Screen

MARK = "\x1e"  # starts a line that is a call of the parent's screen


class Relay(Screen):
    def __init__(self) -> None:
        super().__init__()
        self._orphaned = False

    def planned(self, config: Path, folders: Mapping[str, Path]) -> None:
        self._send("planned", str(config), {name: str(path) for name, path in folders.items()})

    def say(self, text: str) -> None:
        self._send("say", text)

    def fail(self, cause: str) -> None:
        self._send("fail", cause)

    def show(self, progress: Progress) -> None:
        self._send("show", *astuple(progress))

    def _send(self, *call: object) -> None:
        try:
            print(f"{MARK}{json.dumps(call)}", flush=True)
        except BrokenPipeError:  # as when a notebook's kernel is restarted: no run may go on holding the lock
            if not self._orphaned:
                self._orphaned = True
                os.kill(os.getpid(), signal.SIGINT)


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the parent's may have been to ignore it
    from cohortbench.commands.run import launch
    from cohortbench.workflow.rules import Rules

    Rules.screen = relay = Relay()
    try:
        launch(sys.argv[1:])
    except (UserError, OSError) as error:
        relay.fail(str(error))
        sys.exit(1)


if __name__ == "__main__":
    main()

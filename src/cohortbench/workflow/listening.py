"""Snakemake's messages: they go to its log and to the narrator, and to the screen only if asked for."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake_interface_logger_plugins.common import LogEvent

from cohortbench.workflow.interrupts import STOPPED
from cohortbench.workflow.narration import Narrator

_STOPPING = ("Terminating processes on user request", "Will exit after finishing currently running jobs")
_PER_JOB = (LogEvent.WORKFLOW_STARTED, LogEvent.JOB_INFO)


def wants_detail(settings: Any) -> bool:
    return bool(
        settings.verbose or settings.printshellcmds or settings.show_failed_logs or settings.debug_dag
    )


class Listener(logging.Handler):
    """Snakemake closes its handlers after its last message, which lets the narrator have the last word.

    Its tools that run no job, such as --lint and --dry-run, keep their voice.
    """

    def __init__(
        self, workflow: Any, narrator: Narrator, goal: Callable[[], str], up_to_date: Callable[[], None]
    ) -> None:
        super().__init__()
        self._settings, self._narrator = workflow.output_settings, narrator
        self._goal, self._up_to_date = goal, up_to_date
        self._running = self._stopped = self.succeeded = False
        self._errors: list[str] = []
        logger = workflow.logger_manager.logger
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and not wants_detail(self._settings):
                handler.addFilter(self._is_for_the_screen)
        logger.addHandler(self)

    def _is_for_the_screen(self, record: logging.LogRecord) -> bool:
        aside = getattr(record, "event", None) in _PER_JOB or str(record.msg).startswith(
            "Assuming unrestricted"
        )
        return not (self._running or aside)

    def emit(self, record: logging.LogRecord) -> None:
        fields, message = vars(record), str(record.msg)
        event = fields.get("event")
        if event == LogEvent.WORKFLOW_STARTED:
            self._running = not self._settings.dryrun
        elif not self._running:
            return
        elif event == LogEvent.JOB_INFO and fields["log"]:
            self._narrator.job_started(Path(fields["log"][0]).stem)
        elif event == LogEvent.JOB_ERROR and fields["log"]:
            self._narrator.job_failed(Path(fields["log"][0]).stem, fields["rule_msg"] or "")
        elif record.levelno >= logging.ERROR:
            self._errors.append(message.strip())
        elif message == NOTHING_TO_BE_DONE_MSG:
            self._up_to_date()
        elif message.startswith(_STOPPING):
            self._stopped = True

    def close(self) -> None:
        if self._running:
            self._running = False
            # The first error is the cause, and the others are its consequences.
            cause = self._errors[0] if self._errors and not self._stopped else STOPPED
            self._narrator.end(self._goal(), self.succeeded, cause)
        super().close()

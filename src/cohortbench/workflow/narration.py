"""What a run tells its user, from its jobs' logs: findings, progress, the ending and any failure."""

import os
import threading
from collections.abc import Collection
from pathlib import Path

from cohortbench.errors import UserError
from cohortbench.store.layout import INDEX, LOGS
from cohortbench.store.receipts import receipt_path
from cohortbench.store.studies import REPORT, SCORES
from cohortbench.workflow.job_logs import JobLog
from cohortbench.workflow.pace import Pace
from cohortbench.workflow.run import Run
from cohortbench.workflow.screens import Progress, Screen

SECONDS_BETWEEN_LOOKS = 0.2


class Narrator:
    """Jobs go by the names of their receipts. With `quiet`, only a failure is told."""

    def __init__(self, run: Run, screen: Screen, quiet: bool) -> None:
        self._run, self._screen, self._quiet = run, screen, quiet
        self._due: set[str] = set()
        self._running: dict[str, JobLog] = {}
        self._failed: dict[str, str] = {}  # with what the scheduler said of each
        self._pace: Pace | None = None
        self._ended = threading.Event()
        self._follower = threading.Thread(target=self._follow, daemon=True)

    def begin(self, run: Run, due: Collection[str]) -> None:
        self._run, self._due = run, set(due)
        for job in due:  # an earlier attempt's
            self._log(job).path.unlink(missing_ok=True)
        if not self._quiet:
            self._follower.start()

    def job_started(self, job: str) -> None:
        self._failed.pop(job, None)
        self._running[job] = self._log(job)

    def job_failed(self, job: str, schedulers_words: str) -> None:
        self._failed[job] = schedulers_words

    def end(self, goal: str, succeeded: bool, other_cause: str) -> None:
        """`other_cause` is told if the run did not succeed, and no job is to blame."""
        self._ended.set()
        if self._follower.is_alive():
            self._follower.join()
        ending = self._run.endings[goal]
        finished = ending in self._failed or (
            succeeded and receipt_path(self._run.plan.results, ending).exists()
        )
        if not self._quiet:
            self._look()
            tally = self._pace.tally if self._pace else ""
            lines = [tally if self._due else "Nothing to be done: every result is up to date." * succeeded]
            lines += [self._log(ending).said, self._where(goal)] * finished
            if text := "\n\n".join(filter(None, lines)):
                self._screen.say(text)
        self._screen.clear()
        if not succeeded:
            causes = dict.fromkeys(self._log(job).cause(said) for job, said in self._failed.items())
            self._screen.fail("\n\n".join(causes) or other_cause)

    def _follow(self) -> None:
        while not self._ended.wait(SECONDS_BETWEEN_LOOKS):
            self._look()
            self._screen.show(self._pace.progress if self._pace else Progress("Checking the data", 0.0))

    def _look(self) -> None:
        run = self._run
        for job, log in list(self._running.items()):
            cells = list(log.new_cells())
            if job in (run.check, *run.downloads.values()):
                if log.done and log.said:
                    self._screen.say(log.said + "\n" * (job == run.check))
            elif pace := self._paced():
                for status, file in cells:
                    pace.cell_done(job, file, status)
                if log.done:
                    pace.job_done(job)
            if log.done:
                del self._running[job]

    def _paced(self) -> Pace | None:
        if self._pace is None:
            try:
                self._pace = Pace(self._run, self._due - {self._run.check, *self._run.downloads.values()})
            except UserError:  # the check's files are gone, which the job will say itself
                return None
        return self._pace

    def _log(self, job: str) -> JobLog:
        return JobLog(self._run.plan.results / LOGS / f"{job}.log")

    def _where(self, goal: str) -> str:
        folders = [each.path for each in self._run.folders.values()]
        if goal == "scores":
            return f"Scores: {', '.join(_shown(each / SCORES) for each in folders)}"
        return f"Open {_shown(self._run.plan.results / INDEX if folders[1:] else folders[0] / REPORT)}"


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

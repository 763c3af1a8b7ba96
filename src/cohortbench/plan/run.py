"""One run of the workflow: the receipts that it needs, its lock, and the plan that its jobs work from."""

import fcntl
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cohortbench.plan.errors import UserError
from cohortbench.plan.files import code_digest, digest, write_whole
from cohortbench.plan.keys import code_key
from cohortbench.plan.plan import Plan
from cohortbench.plan.receipts import Receipts

FROZEN = "work/run.pickle"
LOGS = "work/logs"
REPORT_CODE = ("analysis/**/*", "report/**/*", "plan/**/*.py")


@dataclass(frozen=True, eq=False)
class Run:
    """Receipt names: `downloads`, `scores` and `reports` by dataset or study, `batches` by batch key."""

    plan: Plan
    downloads: Mapping[str, str]
    check: str
    batches: Mapping[str, str]
    scores: Mapping[str, str]
    reports: Mapping[str, str]
    endings: Mapping[str, str]  # by goal: "all" or "scores"
    code: str
    forced: bool = False  # recompute every cell that is older than this run

    @property
    def receipts(self) -> list[str]:
        by_name = (self.downloads, self.batches, self.scores, self.reports, self.endings)
        return [self.check, *(receipt for each in by_name for receipt in each.values())]


def schedule(plan: Plan) -> Run:
    receipts = Receipts(plan.results)
    downloads = {
        name: receipts.wanted("download", digest(name, source.data_digest))
        for name, source in plan.sources.items()
        if source.needs_download
    }
    batches = {key: receipts.wanted("cells", key) for key in plan.batches}
    checked = [
        [s.key for s in study.samples] + [p.protocol.plain for p in study.parts]
        for study in plan.studies.values()
    ]
    own = {cell.key for cell in plan.cells if any(choice.is_own for choice in cell.choices)}
    check = receipts.wanted(
        "check", digest(checked, sorted(own), code_digest(["cohorts/*.py", "metrics/*.py", "engine/*.py"]))
    )
    batch_of = {cell.file: batches[key] for key, batch in plan.batches.items() for cell in batch.cells}
    scores, reports = {}, {}
    for name, study in plan.studies.items():
        needs = sorted({batch_of[cell.file] for cell in (*study.cells, *study.baselines.values())})
        key = digest(needs, repr(study.settings), repr(study.design), code_digest(REPORT_CODE))
        scores[name] = receipts.wanted(f"scores.{digest(name)}", key)
        cohorts = [sample.key for sample in study.samples], code_digest(["cohorts/*.py"])
        reports[name] = receipts.wanted(f"report.{digest(name)}", digest(key, cohorts))
    endings = {
        "scores": receipts.wanted("end.scores", digest(scores)),
        "all": receipts.wanted("end.all", digest(scores, reports)),
    }
    return Run(plan, downloads, check, batches, scores, reports, endings, code_key(plan.methods, plan.base))


def lock(results: Path) -> IO[bytes]:
    """Hold the results folder until the file is closed or this process ends, however it ends."""
    path = results / "work" / "lock"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        held = path.open("ab")
    except OSError as error:
        raise UserError(f"Cannot write to the results folder {results}: {error.strerror}.") from None
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        held.close()
        raise UserError(
            f"Another run is using the results folder {results}. Wait for it to end, or stop it."
        ) from None
    return held


def freeze(run: Run) -> None:
    """Jobs work from this copy, so editing the config or the data in mid-run changes nothing for them."""
    write_whole(run.plan.results / FROZEN, pickle.dumps(run))


def thaw(results: Path) -> Run:
    """Only a job calls this, after its own run has written the file."""
    run: Run = pickle.loads((results / FROZEN).read_bytes())
    return run

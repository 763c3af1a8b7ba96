"""Finding, and when told to removing, what the workflow wrote and no study uses any more."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cohortbench.engine.sealed import read_sealed
from cohortbench.plan import receipts
from cohortbench.plan.cells import SELECTIONS
from cohortbench.plan.errors import UserError
from cohortbench.plan.files import PARTIAL
from cohortbench.plan.plan import load_plan
from cohortbench.plan.run import LOGS, Run, lock, schedule
from cohortbench.plan.studies import BASELINES


def prune_results(configs: Sequence[Path | None], delete: bool) -> list[str]:
    """Returns the lines to print."""
    runs = [schedule(load_plan(config)) for config in configs]
    results = runs[0].plan.results
    if any(run.plan.results != results for run in runs):
        raise UserError("These configs have different results folders. Prune one folder at a time.")
    if not results.exists():
        return [f"There is nothing in {results} yet."]
    with lock(results):
        files = sorted({*_unused_cells(results, runs), *_unused_work(results, runs)})
        size = (
            f"{len(files):,} files ({sum(path.stat().st_size for path in files) / 1e6:.1f} MB) in {results}"
        )
        for path in files if delete else ():
            _remove(path, results)
    if not files:
        return [f"Every file that the workflow wrote in {results} is in use."]
    ending = f"Removed {size}." if delete else f"No study uses these {size}. Add --delete to remove them."
    return [*(path.relative_to(results).as_posix() for path in files), ending]


def _unused_cells(results: Path, runs: list[Run]) -> Iterator[Path]:
    """A file counts as the workflow's only if it is intact and bears its own key, as no copy or edit does."""
    used = {results / cell.file for run in runs for cell in run.plan.cells}
    for folder in ("cells", BASELINES):
        for path in (results / folder).glob("*/*/*.json"):
            content = None if path in used else read_sealed(path)
            if (
                content
                and path.stem.endswith(f"-{content.get('key')}")
                and content.get("dataset") == path.parts[-3]
            ):
                yield from (each for each in (path, path.with_suffix(".npz")) if each.is_file())


def _unused_work(results: Path, runs: list[Run]) -> Iterator[Path]:
    selections = {cell.selection_key for run in runs for cell in run.plan.cells}
    for path in (results / SELECTIONS).glob("*/*.json"):
        if path.parent.name not in selections and read_sealed(path):
            yield path
    snapshots = {run.plan.snapshot(sample) for run in runs for sample in run.plan.samples}
    for path in next(iter(snapshots)).parent.glob("*.npz"):
        if path not in snapshots and re.fullmatch(r"[0-9a-f]{20}", path.stem):
            yield path
    wanted = {name for run in runs for name in run.receipts}
    of_studies = {
        name.split("-")[0] for run in runs for name in (*run.scores.values(), *run.reports.values())
    }
    for path in (results / receipts.FOLDER).glob("*.json"):
        job = re.fullmatch(r"(download|check|cells|scores\.\w+|report\.\w+)-[0-9a-f]{20}-\d+", path.stem)
        # An outdated receipt of a study that still exists is kept: the next run retires its files by it.
        if job and path.stem not in wanted and job[1] not in of_studies:
            yield path
            if job[1].startswith(("scores.", "report.")):
                yield from receipts.untouched_files(results, path)
    for path in (results / LOGS).glob("*.log"):
        if re.fullmatch(r"[\w.]+-[0-9a-f]{20}-\d+", path.stem) and path.stem not in wanted:
            yield path
    yield from (path for path in results.rglob(f".*{PARTIAL}") if re.fullmatch(r"\.[0-9a-f]{32}", path.stem))


def _remove(path: Path, results: Path) -> None:
    path.unlink()
    for folder in path.parents:
        if folder == results or any(folder.iterdir()):
            return
        folder.rmdir()

"""Finding, and when told to removing, what the workflow wrote and no study uses any more."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cohortbench.commands.check import check_plan, remember
from cohortbench.errors import UserError
from cohortbench.plan.kept_configs import is_kept
from cohortbench.plan.plan import load_plan
from cohortbench.store.layout import (
    CELLS,
    COHORTS,
    COMPANIONS,
    CONFIGS,
    FRAMES,
    INDEX,
    LOGS,
    RECEIPTS,
    RECOMMENDED,
    SELECTIONS,
    WORK,
)
from cohortbench.store.lock import lock
from cohortbench.store.ownership import MANIFESTS, OwnedFolder, remove
from cohortbench.store.records import stored_record
from cohortbench.store.sealed import read_sealed
from cohortbench.store.studies import StudyFolder, study_folders
from cohortbench.store.writing import PARTIAL
from cohortbench.workflow.folders import owner_of
from cohortbench.workflow.run import Run, schedule

_KEY = "[0-9a-f]{20}"


def prune_results(configs: Sequence[Path], delete: bool) -> list[str]:
    """Returns the lines to print. What the studies of any other config use stays."""
    if not configs:
        raise UserError(
            "Name the config whose results are to be pruned, as in `cohortbench prune my.yaml`. That of the "
            "default benchmark is config.yaml."
        )
    plans = [load_plan(config) for config in configs]
    results = plans[0].results
    if any(plan.results != results for plan in plans):
        raise UserError("These configs have different results folders. Prune one folder at a time.")
    if not (results / WORK).exists():
        return [f"There is nothing in {results} yet."]
    held = lock(results)
    try:
        for plan in plans:
            if not all(read_sealed(each.findings_file) for each in plan.cohort_specs):
                check_plan(plan, partial(remember, plan))  # only the cohorts tell which cells are current
        runs = list(map(schedule, plans))
        dropped = _dropped_studies(results, runs)
        files = sorted({*_unused(results, runs, dropped), *_files_of(dropped)})
        size = (
            f"{len(files):,} files ({sum(path.stat().st_size for path in files) / 1e6:.1f} MB) in {results}"
        )
        if delete:
            _remove(results, files, dropped)
    finally:
        held.release()
    if not files:
        return [f"Every file that the workflow wrote in {results} is in use."]
    ending = f"Removed {size}." if delete else f"No study uses these {size}. Add --delete to remove them."
    return [*(path.relative_to(results).as_posix() for path in files), ending]


def _dropped_studies(results: Path, runs: list[Run]) -> list[StudyFolder]:
    """The folders of studies that these configs once had."""
    configs = {owner_of(run.plan, study).config for run in runs for study in run.plan.studies.values()}
    current = {folder for run in runs for folder in run.folders.values()}
    return [f for f in study_folders(results) if f not in current and f.owner and f.owner.config in configs]


def _files_of(dropped: list[StudyFolder]) -> Iterator[Path]:
    """Their saved models stay, as no run would make those again."""
    for folder in dropped:
        for kind in (kind for kind, manifest in folder.manifests().items() if manifest.replaceable):
            yield from (folder.path / name for name in folder.untouched(kind))
            yield folder.path / MANIFESTS / f"{kind}.files.json"
        yield folder.path / MANIFESTS / "owner.json"


def _unused(results: Path, runs: list[Run], dropped: list[StudyFolder]) -> Iterator[Path]:
    used = {path for run in runs for study in run.plan.studies.values() for path in study.stored_paths}
    for folder in set(study_folders(results)) - set(dropped):
        used.update([folder.owner.config] if folder.owner and folder.owner.config else [])
        used.update(path for manifest in folder.manifests().values() for path in manifest.uses)

    def idle(folder: str, pattern: str) -> Iterator[Path]:
        return (
            path
            for path in (results / folder).glob(pattern)
            if path.relative_to(results).as_posix() not in used
        )

    for path in (*idle(CELLS, "*/*/*.json"), *idle(COMPANIONS, "*/*/*.json")):
        if (record := stored_record(path)) and record.dataset == path.parts[-3]:
            yield from (each for each in (path, path.with_suffix(".npz")) if each.is_file())
    for path in idle(RECOMMENDED, "*.json"):
        if read_sealed(path):
            yield from (each for each in (path, path.with_suffix(".model")) if each.is_file())
    yield from (
        path for folder in idle(SELECTIONS, "*") for path in folder.glob("*.json") if read_sealed(path)
    )
    for path in (results / COHORTS).glob("*.*"):
        if re.fullmatch(rf"{_KEY}\.(npz|json)", path.name) and f"{COHORTS}/{path.stem}.json" not in used:
            yield path
    yield from (path for path in idle(FRAMES, "*") if re.fullmatch(rf"\w+\.{_KEY}\.parquet", path.name))
    yield from filter(is_kept, idle(CONFIGS, "*/*"))
    # Without its receipts, another config's next run only finds that it has nothing to compute.
    wanted = {name for run in runs for name in run.receipts}
    for path in (*(results / RECEIPTS).glob("*.json"), *(results / LOGS).glob("*.log")):
        if re.fullmatch(rf"[\w.]+-{_KEY}-\d+", path.stem) and path.stem not in wanted:
            yield path
    partials = (path for folder in (CELLS, WORK) for path in (results / folder).rglob(f".*{PARTIAL}"))
    yield from (path for path in partials if re.fullmatch(r"\.[0-9a-f]{32}", path.stem))


def _remove(results: Path, files: list[Path], dropped: list[StudyFolder]) -> None:
    for path in files:
        remove(path, results)
    if dropped and INDEX in OwnedFolder(results).untouched("index"):
        from cohortbench.report.index import write_index

        write_index(results, [])

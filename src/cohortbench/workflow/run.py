"""One run of the workflow: the receipts that it needs, and the plan that its jobs work from."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cohortbench.digests import code_digest, digest, folder_digest
from cohortbench.plan.cells import Cell
from cohortbench.plan.keys import code_key, metrics_key
from cohortbench.plan.plan import Plan
from cohortbench.store.layout import CELLS, FROZEN
from cohortbench.store.receipts import Receipts
from cohortbench.store.studies import StudyFolder
from cohortbench.store.writing import write_whole
from cohortbench.workflow.folders import folders_of


@dataclass(frozen=True, eq=False)
class Run:
    """Receipt names: `downloads`, `scores` and `reports` by dataset or study, `batches` by batch key."""

    plan: Plan
    folders: dict[str, StudyFolder]
    downloads: Mapping[str, str]
    check: str
    batches: Mapping[str, str]
    scores: Mapping[str, str]
    models: Mapping[str, Mapping[str, str]]  # by study, then by dataset
    reports: Mapping[str, str]
    endings: Mapping[str, str]  # by goal: "all" or "scores"
    code: str
    forced: bool = False  # recompute every cell that is older than this run

    @property
    def grid_batches(self) -> list[str]:
        """The receipts that scores.csv needs."""
        return [name for key, name in self.batches.items() if self.plan.batches[key].cells[0].folder == CELLS]

    @property
    def every_model(self) -> dict[str, tuple[str, str]]:
        """The study and dataset of each model's receipt."""
        return {name: (study, dataset) for study, own in self.models.items() for dataset, name in own.items()}

    @property
    def receipts(self) -> list[str]:
        by_name = (
            self.downloads,
            self.batches,
            self.scores,
            *self.models.values(),
            self.reports,
            self.endings,
        )
        return [self.check, *(receipt for each in by_name for receipt in each.values())]


def schedule(plan: Plan) -> Run:
    folders = folders_of(plan)
    receipts = Receipts(plan.results)
    downloads = {
        name: receipts.wanted("download", digest(name, source.data_digest))
        for name, source in plan.sources.items()
        if source.needs_download
    }
    batches = {key: receipts.wanted("cells", digest(key, metrics_key())) for key in plan.batches}
    checked = [
        [*(each.key for each in study.cohort_specs), study.settings.added_value]
        + [part.protocol.plain for part in study.parts]
        for study in plan.studies.values()
    ]
    own = {cell.recipe for cell in plan.cells} if any(each.is_own for each in plan.methods) else set()
    check = receipts.wanted("check", digest(checked, sorted(own), code_digest("commands.check")))
    batch_of = {cell.identity: batches[key] for key, batch in plan.batches.items() for cell in batch.cells}
    reporting = folder_digest("analysis", "report"), code_digest("report.study")
    scores, reports = {}, {}
    models: dict[str, dict[str, str]] = {}
    for name, study in plan.studies.items():
        needs, place = _batches_of(study.cells, batch_of), digest(folders[name].path.name)
        key = digest(
            needs, repr(study.settings), repr(study.settings.judged_by), repr(study.design), reporting
        )
        scores[name] = receipts.wanted(f"scores.{place}", key)
        models[name] = {}
        for each in study.with_models:
            cells = _batches_of([cell for cell in study.every_cell if cell.cohort_spec is each], batch_of)
            kind = f"model.{digest(place, each.name)}"
            models[name][each.name] = receipts.wanted(kind, digest(cells, study.model_key(each)))
        more = (
            _batches_of(study.every_cell, batch_of),
            [each.key for each in study.cohort_specs],
            models[name],
        )
        reports[name] = receipts.wanted(f"report.{place}", digest(key, more))
    together = digest(sorted(folder.path.name for folder in folders.values()))
    endings = {
        "scores": receipts.wanted(f"end.scores.{together}", digest(scores)),
        "all": receipts.wanted(f"end.all.{together}", digest(scores, reports)),
    }
    return Run(
        plan,
        folders,
        downloads,
        check,
        batches,
        scores,
        models,
        reports,
        endings,
        code_key(plan.methods, plan.base),
    )


def _batches_of(cells: list[Cell], batch_of: Mapping[str, str]) -> list[str]:
    return sorted({batch_of[cell.identity] for cell in cells})


def freeze(run: Run) -> None:
    """Jobs work from this copy, so editing the config or the data in mid-run changes nothing for them."""
    write_whole(run.plan.results / FROZEN, pickle.dumps(run))


def thaw(results: Path) -> Run:
    """Only a job calls this, after its own run has written the file."""
    run: Run = pickle.loads((results / FROZEN).read_bytes())
    return run

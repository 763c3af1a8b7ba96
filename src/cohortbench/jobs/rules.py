"""What each rule of the Snakefile does. A job imports only what it needs, as imports are most of its time."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from cohortbench.cores import usable_bytes, usable_cores
from cohortbench.digests import digest
from cohortbench.errors import UserError
from cohortbench.plan.costs import affordable_workers
from cohortbench.plan.keys import code_key, metrics_key
from cohortbench.plan.studies import Study
from cohortbench.progress import cell_done, say
from cohortbench.store.layout import FROZEN
from cohortbench.store.ownership import Manifest
from cohortbench.store.receipts import retire_earlier, write_receipt
from cohortbench.store.records import finished_record, predictions_path
from cohortbench.store.studies import SCORES
from cohortbench.workflow.run import Run

Name = TypeVar("Name")


def download(run: Run, receipt: str) -> None:
    from cohortbench.cohorts.download import fetch

    fetch(run.plan.sources[_named(run.downloads, receipt)])
    write_receipt(run.plan.results, receipt, [])


def check(run: Run, receipt: str) -> None:
    from cohortbench.cohorts.snapshot import write_snapshot
    from cohortbench.commands.check import check_plan

    say("\n".join(check_plan(run.plan, write_snapshot)))
    files = (file for each in run.plan.cohort_specs for file in (each.snapshot, each.findings_file))
    write_receipt(run.plan.results, receipt, files)


def cells(run: Run, receipt: str) -> None:
    plan, key = run.plan, _named(run.batches, receipt)
    since = (plan.results / FROZEN).stat().st_mtime_ns if run.forced else 0
    statuses, due, unmeasured = {}, [], {}
    for cell in plan.batches[key].cells:
        if (record := finished_record(cell.path, since)) is None:
            due.append(cell)
            continue
        statuses[cell] = record.status
        if record.status == "ok" and record.metrics_key != metrics_key():
            unmeasured[cell] = record
    if due or unmeasured:
        if code_key(plan.methods, plan.base) != run.code:
            raise UserError("The code or a library changed after the run began. Run the same command again.")
        from cohortbench.engine.batch import compute_cells, measure_cells

        measure_cells(unmeasured)
        sys.path.insert(0, str(plan.base))
        workers = min(int(sys.argv[2]), usable_cores())
        workers = affordable_workers(due, workers, usable_bytes()) if due else 1
        for cell, status in compute_cells(due, workers, plan.config.time_limit, since):
            statuses[cell] = status
            cell_done(status, cell.file)
    files = [cell.path for cell in statuses]
    files += [predictions_path(cell.path) for cell, status in statuses.items() if status == "ok"]
    write_receipt(plan.results, receipt, files, "failed" not in statuses.values())


def scores(run: Run, receipt: str) -> None:
    from cohortbench.report.scores import scores_table
    from cohortbench.report.tables.table import as_csv

    study = run.plan.studies[_named(run.scores, receipt)]
    folder, basis = run.folders[study.name], _basis(study)
    table = as_csv(scores_table(study)).encode()
    files = folder.publish("scores", {SCORES: table}, Manifest({}, [basis], study.stored_paths))
    data = (key for each in study.cohort_specs for key in (each.checked.digest, each.source.data_digest))
    folder.set_aside([basis, *data])
    _replace_earlier(run, receipt, files)


def model(run: Run, receipt: str) -> None:
    from cohortbench.analysis.results import read_comparisons
    from cohortbench.appraisal.stored import Appraised, write_appraised
    from cohortbench.commands.saving import appraised_model

    name, dataset = _named({place: each for each, place in run.every_model.items()}, receipt)
    study = run.plan.studies[name]
    cohort_spec = next(each for each in study.cohort_specs if each.name == dataset)
    found = appraised_model(next(read_comparisons(study, cohort_spec)), study)
    path = study.appraisal_file(cohort_spec)
    _replace_earlier(run, receipt, write_appraised(path, found if isinstance(found, Appraised) else None))


def report(run: Run, receipt: str) -> None:
    from cohortbench.analysis.results import read_study
    from cohortbench.appraisal.stored import read_appraised
    from cohortbench.report.study import study_files

    study = run.plan.studies[_named(run.reports, receipt)]
    contents = {
        name: text.encode() for name, text in study_files(read_study(study), read_appraised(study)).items()
    }
    _replace_earlier(
        run, receipt, run.folders[study.name].publish("report", contents, Manifest({}, [_basis(study)]))
    )


def finish(run: Run, receipt: str) -> None:
    from cohortbench.jobs.closing import close

    _replace_earlier(run, receipt, close(run, reported=_named(run.endings, receipt) == "all"))


def _basis(study: Study) -> str:
    """Whatever changes this leaves a report that describes other scores, or another choice among them."""
    return digest(
        [cell.key for cell in study.every_cell], repr(study.settings), repr(study.settings.judged_by)
    )


def _named(receipts: Mapping[Name, str], receipt: str) -> Name:
    for name, each in receipts.items():
        if each == receipt:
            return name
    raise UserError("This job belongs to an earlier run, whose place another has taken.")


def _replace_earlier(run: Run, receipt: str, files: list[Path]) -> None:
    write_receipt(run.plan.results, receipt, files)
    retire_earlier(run.plan.results, receipt)

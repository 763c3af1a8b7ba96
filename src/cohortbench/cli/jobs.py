"""What each rule of the Snakefile does. A job imports only what it needs, as imports are most of its time."""

import gc
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from cohortbench.cli.progress import Progress, say
from cohortbench.engine.store import finished_status
from cohortbench.plan.batches import usable_cores
from cohortbench.plan.errors import UserError
from cohortbench.plan.files import write_whole
from cohortbench.plan.keys import code_key
from cohortbench.plan.receipts import retire_earlier, write_receipt
from cohortbench.plan.run import FROZEN, Run, thaw

THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "GOTO")


def start(job: Callable[[Run, str], None]) -> NoReturn:
    """Run a job from its script, whose arguments are the receipt to write and the threads to use."""
    # Cores go to workers, one each. Results then do not depend on how a library splits its sums.
    os.environ.update(
        {f"{library}_NUM_THREADS": "1" for library in THREAD_LIMITS}, VECLIB_MAXIMUM_THREADS="1"
    )
    gc.set_threshold(100_000)  # collecting during imports finds nothing and costs a fifth of their time
    receipt, status = Path(sys.argv[1]).absolute(), 0
    try:
        job(thaw(receipt.parents[2]), receipt.stem)
    except UserError as error:
        say(f"\n{error}\n")
        status = 1
    except OSError as error:
        say(f"\n{error}. Finished cells are kept: put this right, then run the same command again.\n")
        status = 1
    except KeyboardInterrupt:
        status = 130
    sys.stdout.flush()
    os._exit(status)  # unloading the numerical libraries takes longer than many jobs


def download(run: Run, receipt: str) -> None:
    from cohortbench.cohorts.download import fetch

    fetch(run.plan.sources[_named(run.downloads, receipt)])
    write_receipt(run.plan.results, receipt, [])


def check(run: Run, receipt: str) -> None:
    from cohortbench.cli import checking
    from cohortbench.cohorts.snapshot import to_bytes

    plan = run.plan
    cohorts, lines = checking.check(plan)
    say("\n".join(lines))
    for sample, cohort in cohorts:
        write_whole(plan.snapshot(sample), to_bytes(cohort))
    write_receipt(plan.results, receipt, [plan.snapshot(sample) for sample, _ in cohorts])


def cells(run: Run, receipt: str) -> None:
    plan, results = run.plan, run.plan.results
    key = _named(run.batches, receipt)
    batch = plan.batches[key]
    since = (results / FROZEN).stat().st_mtime_ns if run.forced else 0
    statuses = {cell: finished_status(results, cell, since) for cell in batch.cells}
    if due := [cell for cell, status in statuses.items() if status is None]:
        if code_key(plan.methods, plan.base) != run.code:
            raise UserError("The code or a library changed after the run began. Run the same command again.")
        if not any("sklearn" in method.spec.imports for method in plan.methods):
            # XGBoost would spend over a second loading this optional dependency, for wrappers that go unused.
            sys.modules["sklearn"] = None  # type: ignore[assignment]
        from cohortbench.engine.batch import compute_cells

        sys.path.insert(0, str(plan.base))
        name = (
            "Cells"
            if len(plan.batches) == 1
            else f"Batch {list(plan.batches).index(key) + 1} of {len(plan.batches)}"
        )
        progress = Progress(name, len(due))
        for cell, status in compute_cells(plan, due, min(int(sys.argv[2]), usable_cores()), since):
            statuses[cell] = status
            progress.add(status)
    files = [cell.file for cell in batch.cells]
    files += [cell.predictions_file for cell, status in statuses.items() if status == "ok"]
    write_receipt(results, receipt, [results / file for file in files], "failed" not in statuses.values())


def scores(run: Run, receipt: str) -> None:
    from cohortbench.report.scores import scores_table
    from cohortbench.report.tables import as_csv

    study = run.plan.studies[_named(run.scores, receipt)]
    path = run.plan.results / study.name / "scores.csv"
    write_whole(path, as_csv(scores_table(run.plan.results, study)))
    _replace_earlier(run, receipt, [path])


def report(run: Run, receipt: str) -> None:
    from cohortbench.report.study import write_study

    _replace_earlier(run, receipt, write_study(run.plan, run.plan.studies[_named(run.reports, receipt)]))


def finish(run: Run, receipt: str) -> None:
    from cohortbench.cli.closing import close

    _replace_earlier(run, receipt, close(run.plan, reported=_named(run.endings, receipt) == "all"))


def _named(receipts: Mapping[str, str], receipt: str) -> str:
    for name, each in receipts.items():
        if each == receipt:
            return name
    raise UserError("This job belongs to an earlier run, whose place another has taken.")


def _replace_earlier(run: Run, receipt: str, files: list[Path]) -> None:
    write_receipt(run.plan.results, receipt, files)
    retire_earlier(run.plan.results, receipt)

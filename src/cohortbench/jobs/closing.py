"""How a run ends: the top rows, the verdict, where the files are, and any cell that failed."""

import os
from pathlib import Path

from cohortbench.errors import UserError
from cohortbench.report.scores import CELL, read_scores, top_rows
from cohortbench.report.tables.table import as_text
from cohortbench.store.layout import INDEX
from cohortbench.store.ownership import OwnedFolder
from cohortbench.words import counted
from cohortbench.workflow.run import Run

FAILURES_SHOWN = 10


def close(run: Run, reported: bool) -> list[Path]:
    """Returns the files written. Raises `UserError`, after everything is written, if a cell failed."""
    from cohortbench.report.index import verdict_lines, write_index

    plan, written = run.plan, []
    # An index from an earlier run must not go on quoting a report that is now out of date.
    if reported or INDEX in OwnedFolder(plan.results).untouched("index"):
        written = write_index(plan.results, list(run.folders.values()))
    failed = []
    for study in plan.studies.values():
        folder = run.folders[study.name].path
        scores = read_scores(folder / "scores.csv")
        failed += [row for row in scores if row["status"] == "failed"]
        top = top_rows(study, scores, 1 if study.design else 5 if len(study.cohort_specs) == 1 else 3)
        lines = [as_text(top)] if top.rows else [f"{study.name}: no cell has a leak-free AUC."]
        if skipped := sum(row["status"] == "skipped" for row in scores):
            lines.append(f"{skipped} of {len(scores)} cells were skipped; scores.csv gives the reasons.")
        if reported:
            lines += verdict_lines(run.folders[study.name])
        names = ["scores.csv", "tables", "report.html"] if reported else ["scores.csv"]
        print("", *lines, "Files: " + ", ".join(_shown(folder / name) for name in names), sep="\n")
    for path in written if reported else ():
        print(f"\nOpen {_shown(path)}")
    if failed:
        listing = [
            f"  {' + '.join(row[key] for key in CELL)}: {row['reason']}" for row in failed[:FAILURES_SHOWN]
        ]
        count = counted(len(failed), "cell")
        raise UserError("\n".join([f"{count} failed, and will be tried again by the next run:", *listing]))
    return written


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

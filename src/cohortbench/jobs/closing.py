"""How a run ends: each study's recommended model and cautions, and any cell that failed."""

from pathlib import Path

from cohortbench.errors import UserError
from cohortbench.report.scores import CELL, read_scores, top_rows
from cohortbench.report.tables.table import as_text
from cohortbench.store.layout import INDEX
from cohortbench.store.ownership import OwnedFolder
from cohortbench.store.studies import SCORES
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
        folder = run.folders[study.name]
        scores = read_scores(folder.path / SCORES)
        failed += [row for row in scores if row["status"] == "failed"]
        if reported:
            lines = verdict_lines(folder)
        else:  # there is no verdict yet
            top = top_rows(study, scores, 1 if study.design else 3)
            lines = as_text(top).splitlines() if top.rows else ["No cell has a leak-free AUC."]
        if skipped := sum(row["status"] == "skipped" for row in scores):
            lines.append(f"Skipped: {skipped:,} of {len(scores):,} cells. scores.csv gives the reasons.")
        if lines and len(plan.studies) > 1:
            lines = [study.name, *(f"  {line}" for line in lines)]
        for line in lines:
            print(line)
    if failed:
        listing = [
            f"  {' + '.join(row[key] for key in CELL)}: {row['reason']}" for row in failed[:FAILURES_SHOWN]
        ]
        count = counted(len(failed), "cell")
        raise UserError("\n".join([f"{count} failed, and will be tried again by the next run:", *listing]))
    return written

"""How a run ends: the top rows, the verdict, where the files are, and any cell that failed."""

import os
from pathlib import Path

from cohortbench.plan.errors import UserError
from cohortbench.plan.plan import Plan
from cohortbench.plan.words import counted
from cohortbench.report.scores import CELL, read_scores, top_rows
from cohortbench.report.tables import as_text

FAILURES_SHOWN = 10


def close(plan: Plan, reported: bool) -> list[Path]:
    """Returns the files written. Raises `UserError`, after everything is written, if a cell failed."""
    from cohortbench.report.index import verdict_lines, write_index

    written = [write_index(plan)] if reported else []
    failed = []
    for study in plan.studies.values():
        folder = plan.results / study.name
        scores = read_scores(folder / "scores.csv")
        failed += [row for row in scores if row["status"] == "failed"]
        top = top_rows(study, scores, 1 if study.design else 5 if len(study.samples) == 1 else 3)
        lines = [as_text(top)] if top.rows else [f"{study.name}: no cell has a leak-free AUC."]
        if skipped := sum(row["status"] == "skipped" for row in scores):
            lines.append(f"{skipped} of {len(scores)} cells were skipped; scores.csv gives the reasons.")
        if reported:
            lines += verdict_lines(plan, study)
        names = ["scores.csv", "tables", "report.html"] if reported else ["scores.csv"]
        print("", *lines, "Files: " + ", ".join(_shown(folder / name) for name in names), sep="\n")
    for path in written:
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

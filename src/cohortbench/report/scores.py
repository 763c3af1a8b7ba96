"""scores.csv, a row per cell, and the top rows that a run ends with."""

import csv
from collections.abc import Iterable
from pathlib import Path

from cohortbench.plan.studies import Study
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.specs.metrics import METRICS
from cohortbench.store.records import read_record

CELL = ("dataset", "selector", "classifier", "resampling")
COLUMNS = (*CELL, "status", "reason", *METRICS, "cpu_seconds", "protocol", "part", "warnings", "file")


def scores_table(study: Study) -> TextTable:
    rows: list[list[Value]] = []
    for part in study.parts:
        for cell in part.cells:
            record = read_record(cell.path)
            which = [cell.dataset, *(choice.label for choice in cell.choices), record.status, record.reason]
            about = [part.protocol.label, part.name, " ".join(record.warnings), cell.file]
            rows.append([*which, *map(record.metrics.get, METRICS), record.cpu_seconds, *about])
    return TextTable("scores", f"Scores of {study.name}", COLUMNS, rows)


def read_scores(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def top_rows(study: Study, scores: Iterable[dict[str, str]], count: int) -> TextTable:
    """The leak-free cells with the highest AUC on each dataset."""
    by_dataset: dict[str, list[dict[str, str]]] = {}
    first = next((part.name for part in study.parts if not part.protocol.as_published), None)
    for row in scores:
        if row["part"] == first and row["auc"]:
            by_dataset.setdefault(row["dataset"], []).append(row)
    shown = ("auc", "sensitivity", "specificity")
    rows: list[list[Value]] = [
        [*(_short(row[key]) for key in CELL), *(float(row[key] or "nan") for key in shown)]
        for scored in by_dataset.values()
        for row in sorted(scored, key=lambda row: -float(row["auc"]))[:count]
    ]
    title = "Highest leak-free AUC (naive: the search flatters the top rows)"
    return TextTable("top", title, (*CELL, *shown), rows)


def _short(label: str) -> str:
    return label if len(label) <= 32 else f"{label[:29]}..."

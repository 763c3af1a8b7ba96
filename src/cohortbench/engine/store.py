"""Reading cells from the results folder. Imports no numerical library."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from cohortbench.engine.sealed import read_sealed
from cohortbench.plan.cells import Cell
from cohortbench.plan.errors import UserError

FORMAT = 1
Status = Literal["ok", "skipped", "failed"]


@dataclass(frozen=True)
class Record:
    """The content of a cell's score file. docs/results-folder.md describes each field."""

    format: int
    dataset: str
    selector: dict[str, Any]
    classifier: dict[str, Any]
    resampling: dict[str, Any]
    protocol: dict[str, Any]
    status: Status
    reason: str = ""
    metrics: dict[str, float | None] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    cpu_seconds: float | None = None
    probabilities: bool | None = None
    cut: float | None = None
    folds: list[dict[str, Any]] = field(default_factory=list)
    selection: dict[str, Any] | None = None
    key: str = ""
    data_digest: str = ""
    splits_checksum: str = ""
    predictions_checksum: int | None = None
    versions: dict[str, str | None] = field(default_factory=dict)


def stored_record(results: Path, cell: Cell, since: int = 0) -> Record | None:
    content = read_sealed(results / cell.file, since)
    if content is None or content.get("key") != cell.key:
        return None
    del content["checksum"]
    return Record(**content)


def read_record(results: Path, cell: Cell) -> Record:
    record = stored_record(results, cell)
    if record is None:
        raise UserError(
            f"The cell {cell.label} of {cell.dataset} is missing or stale. Run the workflow first."
        )
    return record


def stored_predictions(results: Path, cell: Cell, record: Record) -> bytes | None:
    """The predictions file, if it is the one that the score file was written with."""
    try:
        content = (results / cell.predictions_file).read_bytes()
    except OSError:
        return None
    return content if zlib.crc32(content) == record.predictions_checksum else None


def finished_status(results: Path, cell: Cell, since: int = 0) -> Status | None:
    """The status of a cell that needs no more work; None for one that is absent, damaged or failed."""
    record = stored_record(results, cell, since)
    if record is None or record.status == "failed":
        return None
    return record.status if record.status == "skipped" or stored_predictions(results, cell, record) else None

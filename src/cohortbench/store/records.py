"""A cell's score file. docs/results-folder.md describes each field. Imports no numerical library."""

import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from cohortbench.errors import UserError
from cohortbench.store.sealed import read_sealed, write_sealed
from cohortbench.store.writing import write_whole

FORMAT = 2
Status = Literal["ok", "skipped", "failed"]


@dataclass(frozen=True)
class FoldRecord:
    """One outer fold. In the file, its metrics stand beside its other fields."""

    repeat: int
    fold: int
    features: list[str] | Literal["all"]
    feature_count: int
    training_rows: int
    training_prevalence: float
    fitted_prevalence: float
    label: str | None = None  # the site or test set
    tuned: str | None = None
    curve: list[list[float]] | None = None
    metrics: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "FoldRecord":
        own = {name: plain.pop(name) for name in _FOLD_FIELDS if name in plain}
        return cls(**own, metrics=plain)

    @property
    def plain(self) -> dict[str, Any]:
        own = {name: value for name in _FOLD_FIELDS if (value := getattr(self, name)) is not None}
        return own | self.metrics


_FOLD_FIELDS = [each.name for each in fields(FoldRecord) if each.name != "metrics"]


@dataclass(frozen=True)
class SelectionRecord:
    """The selector's view of the first fold. In the file, its details stand beside the other two fields."""

    columns: list[str]
    scores: list[float | None] | None
    details: Any  # a `SelectionDetails`, whose positions are those of `columns`


@dataclass(frozen=True)
class Record:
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
    folds: list[FoldRecord] = field(default_factory=list)
    selection: SelectionRecord | None = None
    key: str = ""
    metrics_key: str = ""  # of the code that measured the predictions
    data_digest: str = ""
    splits_checksum: str = ""
    predictions_checksum: int | None = None
    versions: dict[str, str | None] = field(default_factory=dict)

    @property
    def plain(self) -> dict[str, Any]:
        chosen = self.selection
        selection = chosen and {"columns": chosen.columns, "scores": chosen.scores, **chosen.details}
        return {
            "format": FORMAT,
            **vars(self),
            "folds": [fold.plain for fold in self.folds],
            "selection": selection,
        }


def predictions_path(path: Path) -> Path:
    return path.with_suffix(".npz")


def write_record(path: Path, record: Record, predictions: bytes | None) -> None:
    """The score file comes last: once it exists, the cell is whole."""
    if predictions is None:
        predictions_path(path).unlink(missing_ok=True)
    else:
        write_whole(predictions_path(path), predictions)
    checksum = None if predictions is None else zlib.crc32(predictions)
    write_sealed(path, record.plain | {"predictions_checksum": checksum})


def stored_record(path: Path, since: int = 0) -> Record | None:
    """None unless the file is intact and bears the key in its name, as no copy or edit does."""
    content = read_sealed(path, since)
    if content is None or not path.stem.endswith(f"-{content.get('key')}"):
        return None
    return record_of(content, path)


def record_of(content: dict[str, Any], path: Path) -> Record:
    """Format 1 lacks only `metrics_key`."""
    if content.pop("format") > FORMAT:
        raise UserError(f"{path} was written by a later version of cohortbench. Upgrade to read it.")
    del content["checksum"]
    chosen = content["selection"]
    selection = chosen and SelectionRecord(chosen.pop("columns"), chosen.pop("scores"), chosen)
    content.update(folds=list(map(FoldRecord.from_plain, content["folds"])), selection=selection)
    return Record(**content)


def read_record(path: Path) -> Record:
    if (record := stored_record(path)) is None:
        raise DamagedError(path)
    return record


def stored_predictions(path: Path, record: Record) -> bytes | None:
    """The predictions file, if it is the one that the score file was written with."""
    try:
        content = predictions_path(path).read_bytes()
    except OSError:
        return None
    return content if zlib.crc32(content) == record.predictions_checksum else None


def finished_record(path: Path, since: int = 0) -> Record | None:
    """The record of a cell that needs no more fits; None for one that is absent, damaged or failed."""
    record = stored_record(path, since)
    if record is None or record.status == "failed":
        return None
    return record if record.status == "skipped" or stored_predictions(path, record) else None


class DamagedError(UserError):
    """A file of the workflow's own that is not as it was written."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is missing or damaged. Run the workflow again, which computes it anew.")
        self.path = path

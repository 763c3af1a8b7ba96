"""The predictions kept beside a cell's score file."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cohortbench.engine.splits import Splits
from cohortbench.engine.store import Record, stored_predictions
from cohortbench.methods.table import Floats, Ints
from cohortbench.metrics.measures import MEASURES
from cohortbench.plan.cells import Cell
from cohortbench.plan.errors import UserError

_TYPES = {"rows": "<i4", "scores": "<f8", "outer": "<f8", "inner": "<f8"}


@dataclass(frozen=True, eq=False)
class Predictions:
    """`scores` of the cohort's `rows`, for one outer split after another.

    `outer` has a row of `MEASURES` per outer split. With nested selection, `inner` has one more: the same
    measures pooled over the inner splits of that split's training rows.
    """

    rows: Ints
    scores: Floats
    outer: Floats
    inner: Floats

    def by_split(self, splits: Splits) -> list[Floats]:
        return np.split(self.scores, np.cumsum([len(split.test) for split in splits.outer])[:-1])

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        arrays: dict[str, Any] = {
            name: np.ascontiguousarray(getattr(self, name), kind) for name, kind in _TYPES.items()
        }
        np.savez(stream, **arrays)
        return stream.getvalue()


def read_predictions(results: Path, cell: Cell, record: Record) -> Predictions:
    content = stored_predictions(results, cell, record)
    if content is None:
        raise UserError(f"The predictions of {cell.label} are missing or damaged. Run the workflow again.")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        rows, scores, outer, inner = (
            _values(archive.read(f"{name}.npy"), kind) for name, kind in _TYPES.items()
        )
    width = len(MEASURES)
    return Predictions(rows.astype(np.int64), scores, outer.reshape(-1, width), inner.reshape(-1, width))


def _values(npy: bytes, kind: str) -> Any:
    """Skips the header, which takes most of `np.load`'s time. The checksum vouches for the layout."""
    return np.frombuffer(npy, kind, offset=10 + int.from_bytes(npy[8:10], "little")).copy()

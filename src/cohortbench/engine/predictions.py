"""The predictions kept beside a cell's score file."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cohortbench.engine.splits import Splits
from cohortbench.engine.store import Record, stored_predictions
from cohortbench.methods.table import Floats, Ints
from cohortbench.plan.cells import Cell
from cohortbench.plan.errors import UserError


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
        np.savez(
            stream, rows=self.rows.astype(np.int32), scores=self.scores, outer=self.outer, inner=self.inner
        )
        return stream.getvalue()


def read_predictions(results: Path, cell: Cell, record: Record) -> Predictions:
    content = stored_predictions(results, cell, record)
    if content is None:
        raise UserError(f"The predictions of {cell.label} are missing or damaged. Run the workflow again.")
    with np.load(io.BytesIO(content)) as arrays:
        return Predictions(
            arrays["rows"].astype(np.int64), arrays["scores"], arrays["outer"], arrays["inner"]
        )

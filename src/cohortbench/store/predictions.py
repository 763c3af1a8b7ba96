"""The predictions kept beside a cell's score file."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.store.records import DamagedError, Record, predictions_path, stored_predictions

_FORMAT_1_MEASURES = ("tp", "fp", "fn", "tn", "auc", "average_precision", "log_loss", "brier")


@dataclass(frozen=True, eq=False)
class Predictions:
    """Arrays by name, which a file gives only when they are asked for."""

    arrays: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        outer: Sequence[tuple[Ints, Floats]],
        inner: Sequence[tuple[Ints, Floats]],
        outer_measures: Mapping[str, Floats],
        inner_measures: Mapping[str, Floats],
    ) -> "Predictions":
        """From the rows and scores of each split. The inner splits of one outer split follow each other."""
        arrays = {"measures": np.array(list(outer_measures))}
        for prefix, splits in (("", outer), ("inner_", inner)):
            arrays[f"{prefix}rows"] = np.concatenate([[], *(rows for rows, _ in splits)]).astype("<i4")
            arrays[f"{prefix}scores"] = np.concatenate([[], *(scores for _, scores in splits)])
            arrays[f"{prefix}sizes"] = np.array([len(rows) for rows, _ in splits], "<i4")
        for name, measures in (("outer", outer_measures), ("inner", inner_measures)):
            arrays[name] = np.column_stack([measures[each] for each in outer_measures])
        return cls(arrays)

    @cached_property
    def rows(self) -> Ints:
        """Positions in the cohort, for one outer split after another."""
        return self.arrays["rows"].astype(np.int64)

    @cached_property
    def scores(self) -> Floats:
        return self.arrays["scores"]

    @property
    def by_split(self) -> list[Floats]:
        return _split(self.scores, self.arrays["sizes"])

    @property
    def by_inner_split(self) -> list[Floats]:
        """Scores from models that saw neither these rows nor the test rows of their outer split."""
        return _split(self.arrays["inner_scores"], self.arrays["inner_sizes"])

    @property
    def outer(self) -> dict[str, Floats]:
        """Each measure, with a value per outer split."""
        return self._named("outer")

    @property
    def inner(self) -> dict[str, Floats]:
        """The same, pooled over the inner splits of that split's training rows; empty unless nested."""
        return self._named("inner")

    def _named(self, table: str) -> dict[str, Floats]:
        return dict(zip(self.arrays["measures"].tolist(), self.arrays[table].T, strict=True))

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.savez(stream, **self.arrays)
        return stream.getvalue()


def read_predictions(path: Path, record: Record) -> Predictions:
    """`path` is that of the score file."""
    if (content := stored_predictions(path, record)) is None:
        raise DamagedError(predictions_path(path))
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    return Predictions(arrays if "measures" in arrays.files else from_format_1(arrays))


def from_format_1(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """It knew its measures by position, and kept no inner scores."""
    sizes = arrays["outer"][:, :4].sum(axis=1).astype("<i4")
    unkept = {"inner_rows": sizes[:0], "inner_scores": np.empty(0), "inner_sizes": sizes[:0]}
    return {**arrays, "measures": np.array(_FORMAT_1_MEASURES), "sizes": sizes, **unkept}


def _split(scores: Floats, sizes: Ints) -> list[Floats]:
    return np.split(scores, np.cumsum(sizes))[:-1]

"""Out-of-fold predictions, by patient."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cohortbench.arrays import Floats, Ints
from cohortbench.errors import UserError
from cohortbench.store.layout import CELLS
from cohortbench.store.predictions import read_predictions
from cohortbench.store.records import Record, read_record


@dataclass(frozen=True, eq=False)
class Tested:
    """The arrays follow the test rows of one outer split after another. `record` describes those splits."""

    record: Record
    rows: Ints
    sizes: list[int]
    scores: Floats
    cuts: Floats
    are_risks: bool


def of_cell(path: Path) -> Tested:
    """As the cell gave them, and as scores.csv measures them: neither corrected nor recalibrated."""
    if not path.exists():
        raise UserError(f"{path} is not there. Predictions need the whole results folder, with {CELLS}/.")
    record = read_record(path)
    if record.status != "ok":
        raise UserError(f"This cell has no predictions, as it was {record.status}: {record.reason}")
    stored = read_predictions(path, record)
    cuts, sizes = np.full(len(stored.rows), record.cut), list(map(len, stored.by_split))
    return Tested(record, stored.rows, sizes, stored.scores, cuts, bool(record.probabilities))


def as_frame(tested: Tested, patients: pd.DataFrame, by_split: bool) -> pd.DataFrame:
    """In the order of the cohort. A patient who was never tested has no row."""
    score, folds = "risk" if tested.are_risks else "margin", tested.record.folds
    tests = pd.DataFrame({score: tested.scores}, index=tested.rows)
    if any(fold.label for fold in folds):
        tests["test_set"] = np.repeat([fold.label or "" for fold in folds], tested.sizes)
    if by_split:
        tests["class"] = (tested.scores > tested.cuts).astype(int)
        for name in ("repeat", "fold"):
            tests[name] = np.repeat([getattr(fold, name) for fold in folds], tested.sizes)
        tests = tests.sort_index(kind="stable")
    else:
        tests = tests.groupby(level=0).agg(dict.fromkeys(tests.columns, "first") | {score: "mean"})
    return patients.iloc[tests.index].assign(**{name: tests[name].to_numpy() for name in tests})

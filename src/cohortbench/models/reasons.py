"""What raised and lowered a patient's risk: how it would differ with the cohort's values in one column.

Only the model's own risks are compared, so every kind of model has reasons.
"""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.values import spelt
from cohortbench.models.filling import filling_of
from cohortbench.models.final import BLOCK_VALUES, FinalModel
from cohortbench.models.model_file import SavedModel

MOST_REASONS = 3  # in each direction
NO_REASON = "No one value moves this risk by 0.1 per 100."
QUARTERS = (np.arange(4) + 0.5) / 4  # the quantiles that stand for a number


@dataclass(frozen=True, eq=False)
class Mix:
    """Values that stand for a column. Against one typical value, the commonest could never be a reason."""

    values: Floats
    shares: Floats


def mixes_of(saved: SavedModel) -> list[Mix]:
    """From the values with which the model fills blanks, since its file holds no patients."""
    filling, mixes = filling_of(saved), []
    lines = filling.in_own_terms(filling.imputer.candidates) if filling else map(_guessed, saved.columns)
    for column, line in zip(saved.columns, lines, strict=True):
        kept = line if column.levels else line[(QUARTERS * len(line)).astype(np.int64)]
        values, counts = np.unique(kept, return_counts=True)
        mixes.append(Mix(values, counts / len(kept)))
    return mixes


def _guessed(column: Column) -> Floats:
    """For a model that reads blanks as they are."""
    if column.levels:
        return np.arange(float(len(column.levels)))
    return np.array([column.span.median if column.span else np.nan])


def reasons_for(saved: SavedModel, x: Floats, risks: Floats) -> list[str]:
    """For each row, such as "Raised by age = 81 (+12.3 per 100). Lowered by sex = F (-2.0 per 100)"."""
    if filling := filling_of(saved):
        x = filling.blanked(x)
    mixes, said = mixes_of(saved), []
    rows = max(BLOCK_VALUES // max(x.shape[1], 1), 1)
    for block in (slice(start, start + rows) for start in range(0, len(x), rows)):
        # Ranked as they are shown, so that rounding error orders no two of them.
        per_thousand = np.floor(1000 * contributions(saved.model, x[block], risks[block], mixes) + 0.5)
        raising, lowering = (
            _main(saved.columns, x[block], per_thousand, sign, words)
            for sign, words in ((1, "Raised by"), (-1, "Lowered by"))
        )
        said += [f"{up} {down}".strip() or NO_REASON for up, down in zip(raising, lowering, strict=True)]
    return said


def contributions(model: FinalModel, x: Floats, risks: Floats, mixes: list[Mix]) -> Floats:
    """For each value, the risk less its mean with the column's mix in that place; 0 for a blank."""
    found = np.zeros(x.shape)
    others = np.array(
        [(at, *each) for at, mix in enumerate(mixes) for each in zip(mix.values, mix.shares, strict=True)]
    )
    columns, values, shares = others.reshape(-1, 3).T
    columns = columns.astype(np.int64)
    rows, trials = np.nonzero(~np.isnan(own := x[:, columns]) & (own != values))
    step = max(BLOCK_VALUES // max(x.shape[1], 1), 1)
    for start in range(0, len(rows), step):
        row, trial = rows[start : start + step], trials[start : start + step]
        changed = x[row]
        changed[np.arange(len(row)), columns[trial]] = values[trial]
        np.add.at(found, (row, columns[trial]), shares[trial] * (risks[row] - model.predict(changed)[0]))
    return found


def _main(columns: tuple[Column, ...], x: Floats, per_thousand: Floats, sign: int, words: str) -> list[str]:
    order = np.argsort(-sign * per_thousand, axis=1, kind="stable")[:, :MOST_REASONS]
    values, sizes = (np.take_along_axis(each, order, axis=1).tolist() for each in (x, sign * per_thousand))
    mark, sentences = "+" if sign > 0 else "-", []
    for row in zip(order.tolist(), values, sizes, strict=True):
        named = [
            f"{columns[at].shown} = {_value_text(columns[at], value)} ({mark}{size / 10:.1f} per 100)"
            for at, value, size in zip(*row, strict=True)
            if size > 0
        ]
        sentences.append(f"{words} {'; '.join(named)}." if named else "")
    return sentences


def _value_text(column: Column, value: float) -> str:
    if not column.levels:
        return spelt(value)
    # `predict` gives a place to an ordinal number that development did not have.
    is_level = value.is_integer() and 0 <= value < len(column.levels)
    return column.levels[int(value)] if is_level else "a new level"

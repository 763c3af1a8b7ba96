"""What raised and lowered a patient's risk: how it would change if one of their values were typical.

Only the model's own risks are compared, so every kind of model has reasons, and anyone can check one by
changing that value.
"""

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.values import spelt
from cohortbench.models.filling import filling_of, typical_patient
from cohortbench.models.final import BLOCK_VALUES, FinalModel
from cohortbench.models.model_file import SavedModel

MOST_REASONS = 3  # in each direction
NO_REASON = "No one value moves this risk by 0.1 points."


def reasons_for(saved: SavedModel, x: Floats, risks: Floats) -> list[str]:
    """For each row, such as "Raised by age = 81 (+12.3 points). Lowered by sex = F (-2.0 points)"."""
    if filling := filling_of(saved):
        x = filling.blanked(x)
    typical, said = typical_patient(saved), []
    rows = max(BLOCK_VALUES // max(x.shape[1], 1), 1)
    for block in (slice(start, start + rows) for start in range(0, len(x), rows)):
        # Ranked as they are shown, so that rounding error orders no two of them.
        tenths = np.floor(1000 * contributions(saved.model, x[block], risks[block], typical) + 0.5)
        raising, lowering = (
            _main(saved.columns, x[block], tenths, sign, words)
            for sign, words in ((1, "Raised by"), (-1, "Lowered by"))
        )
        said += [f"{up} {down}".strip() or NO_REASON for up, down in zip(raising, lowering, strict=True)]
    return said


def contributions(model: FinalModel, x: Floats, risks: Floats, typical: Floats) -> Floats:
    """For each value, the risk less that with the typical value in its place. A blank contributes nothing."""
    found = np.zeros(x.shape)
    rows, columns = np.nonzero(~np.isnan(x) & (x != typical))
    step = 8 * BLOCK_VALUES // max(x.shape[1], 1)
    for start in range(0, len(rows), step):
        row, column = rows[start : start + step], columns[start : start + step]
        changed = x[row]
        changed[np.arange(len(row)), column] = typical[column]
        found[row, column] = risks[row] - model.predict(changed)[0]
    return found


def _main(columns: tuple[Column, ...], x: Floats, tenths: Floats, sign: int, words: str) -> list[str]:
    order = np.argsort(-sign * tenths, axis=1, kind="stable")[:, :MOST_REASONS]
    values, sizes = (np.take_along_axis(each, order, axis=1).tolist() for each in (x, sign * tenths))
    mark, sentences = "+" if sign > 0 else "-", []
    for row in zip(order.tolist(), values, sizes, strict=True):
        named = [
            f"{columns[at].shown} = {_value_text(columns[at], value)} ({mark}{size / 10:.1f} points)"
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

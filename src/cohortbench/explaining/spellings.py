"""Values that `predict` reads as something else: recoded ones, a file's own codes, and codes for missing."""

import math

import numpy as np

from cohortbench.cohorts.cleaning.settings import cleaned
from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.matching import matched
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded, is_numeral, spellings, spelt
from cohortbench.config.datasets import EVERY_COLUMN, Reading


def read_as(column: Column, reading: Reading) -> dict[str, str]:
    """Each such text, in lower case, with the level or number that it becomes; "" is a blank."""
    named = {folded(column.name), EVERY_COLUMN}
    given = [
        *(code for code, _ in column.codes),
        *(old for name, pairs in reading.recode.items() if folded(name) in named for old, _ in pairs),
        *(code for name, codes in reading.missing.items() if folded(name) in named for code in codes),
    ]
    texts = sorted({text for each in given for text in spellings(each) if not text.startswith("sealed ")})
    found = {text: _read(text, column, reading) for text in texts}
    return {text: meaning for text, meaning in found.items() if folded(meaning) != text}


def _read(text: str, column: Column, reading: Reading) -> str:
    """By the reader of `predict` itself, as a file of one cell."""
    cell = Values(column.name, np.full(1, np.nan)).assigned(
        np.ones(1, dtype=bool), float(text) if is_numeral(text) else text
    )
    numeric, coded = ([], [column.name]) if column.levels else ([column.name], [])
    records = Records({column.name: cell}, np.ones(1, dtype=np.int64))
    records = cleaned(records, reading, Findings(column.name), numeric, coded)
    found = matched(records.columns[column.name], column)
    if found.unseen[0]:
        return records.columns[column.name].text(0)
    value = float(found.x[0])
    return "" if math.isnan(value) else column.levels[int(value)] if column.levels else spelt(value)

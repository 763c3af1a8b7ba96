"""What statistics packages declare of a column: value labels, and that its numbers are dates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cohortbench.arrays import Floats
from cohortbench.cohorts.readers.raw import RawTable
from cohortbench.cohorts.values import folded, spelt
from cohortbench.words import tidy

DAY = 86_400
_YEARS_1_TO_9999 = (-62_135_596_800, 253_402_300_799)  # in seconds from 1970


@dataclass(frozen=True)
class DeclaredColumn:
    name: str
    cells: pa.Array
    label: str | None = None
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    is_factor: bool = False
    unread: str = ""  # what it is, if it has no plain values


def moments(seconds: Floats, since: str = "1970-01-01") -> pa.Array:
    """A moment that is in no calendar is blank."""
    seconds = np.round(seconds + np.datetime64(since, "s").astype(np.int64))
    real = (seconds >= _YEARS_1_TO_9999[0]) & (seconds <= _YEARS_1_TO_9999[1])
    return pa.array(np.where(real, seconds, 0).astype(np.int64), pa.timestamp("s"), mask=~real)


def clock_times(seconds: Floats) -> pa.Array:
    return moments(seconds % DAY).cast(pa.time32("s"))


def to_raw_table(columns: list[DeclaredColumn]) -> RawTable:
    cells, file_codes, categorical = [], {}, {each.name for each in columns if each.is_factor}
    for each in columns:
        shown, is_category = (
            _shown_labels(each.cells, each.value_labels) if each.value_labels else ({}, False)
        )
        categorical |= {each.name} if is_category else set()
        cells.append(_labelled(each.cells, shown) if shown else each.cells)
        file_codes[each.name] = {folded(_text(code)): tidy(label) for code, label in shown.items()}
    return RawTable(
        [each.name for each in columns],
        cells,
        categorical=frozenset(categorical),
        labels=[each.label for each in columns],
        file_codes=file_codes,
        unread={each.name: each.unread for each in columns if each.unread},
    )


def _shown_labels(cells: pa.Array, labels: Mapping[Any, str]) -> tuple[dict[Any, str], bool]:
    """The labels that take the place of their codes, and whether the column is a category.

    A scale with labelled ends stays numeric. A labelled code far outside a measurement, such as 999 for
    "refused", becomes its label, so that it is reported and not taken for an age.
    """
    present = [code for code in cells.unique().to_pylist() if code is not None and code == code]
    plain = [code for code in present if code not in labels]
    is_category = 2 * len(plain) < len(present) or any(isinstance(code, str) for code in present)
    labels = {code: text for code, text in labels.items() if text and code == code}
    if plain and not is_category:
        low, high = min(plain) - 1, max(plain) + 1
        labels = {code: text for code, text in labels.items() if code in present and not low <= code <= high}
    return dict(labels), is_category


def _labelled(cells: pa.Array, labels: Mapping[Any, str]) -> pa.Array:
    encoded = cells.dictionary_encode()
    texts = [labels.get(code) or _text(code) for code in encoded.dictionary.to_pylist()]
    return pc.take(pa.array(texts, pa.string()), encoded.indices)


def _text(code: Any) -> str:
    return code if isinstance(code, str) else spelt(float(code))

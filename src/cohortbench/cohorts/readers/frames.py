"""What the readers of statistics packages share: pandas columns, and value labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cohortbench.cohorts.readers.raw import RawTable, Request
from cohortbench.cohorts.values import Values, folded, spellings, spelt
from cohortbench.config.datasets import EVERY_COLUMN


def to_raw_table(
    frame: pd.DataFrame, value_labels: Mapping[str, Mapping[Any, str]], request: Request
) -> RawTable:
    names, columns, categorical = [], [], set()
    for label, series in frame.items():
        names.append(name := str(label))
        if isinstance(series.dtype, pd.CategoricalDtype):
            categorical.add(name)
        if labels := value_labels.get(name):
            series, is_category = _labelled(_without_codes(series, name, request), labels)
            categorical |= {name} if is_category else set()
        columns.append(pa.array(series, from_pandas=True))
    return RawTable(names, columns, categorical=frozenset(categorical))


def _without_codes(series: pd.Series, name: str, request: Request) -> pd.Series:
    """A code under `missing` is missing even where the file gives it a label."""
    if not pd.api.types.is_numeric_dtype(series):
        return series
    missing = request.reading.missing.items()
    codes = [
        code for column, each in missing if folded(column) in (EVERY_COLUMN, folded(name)) for code in each
    ]
    return series.mask(Values(name, series.to_numpy(float, na_value=np.nan)).among(map(spellings, codes)))


def _labelled(series: pd.Series, labels: Mapping[Any, str]) -> tuple[pd.Series, bool]:
    """The labels in place of their codes, and whether the column is a category.

    A scale with labelled ends stays numeric. A labelled code far outside a measurement, such as 999 for
    "refused", becomes its label, so that it is reported and not taken for an age.
    """
    present = series.dropna().unique().tolist()
    plain = [code for code in present if code not in labels]
    is_category = 2 * len(plain) < len(present) or not pd.api.types.is_numeric_dtype(series)
    if plain and not is_category:
        labels = {code: text for code, text in labels.items() if _far(code, plain)}
    if not any(code in labels for code in present):
        return series, is_category
    texts = {
        code: labels.get(code) or (code if isinstance(code, str) else spelt(float(code))) for code in present
    }
    return series.map(texts).astype(object), is_category


def _far(code: Any, plain: list[float]) -> bool:
    return not isinstance(code, str) and not min(plain) - 1 <= code <= max(plain) + 1

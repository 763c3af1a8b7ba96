"""Between a user's DataFrame or array and the coded numbers that methods work on."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.utils import check_array

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.spans import landmarks, rescaled
from cohortbench.errors import UserError

MAX_TEXT_LEVELS = 1000
_SAMPLE = 200  # rows that show a column's size
_FLOAT = np.dtype(np.float64)
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True, eq=False)
class Header:
    """The training columns. `categories` holds, by position, the levels of those that are not numbers."""

    names: pd.Index | None  # None for an array
    categories: dict[int, pd.Index]
    levels: Ints
    ordinal: Flags
    typical: Floats | None = None  # the `landmarks` of a DataFrame's numeric columns

    @classmethod
    def of(cls, rows: Any) -> "Header":
        frame = as_frame(rows)
        dtypes, categories = frame.dtypes.tolist(), {}
        levels, ordinal = np.zeros(len(dtypes), dtype=np.int64), np.zeros(len(dtypes), dtype=bool)
        for at in _not_numbers(dtypes):
            declared = isinstance(dtypes[at], pd.CategoricalDtype)
            if (found := dtypes[at].categories if declared else _categories(frame.iloc[:, at])) is not None:
                categories[at] = found
                ordinal[at] = getattr(dtypes[at], "ordered", False)
                levels[at] = 0 if ordinal[at] else max(len(found), 1)
        return cls(frame.columns if isinstance(rows, pd.DataFrame) else None, categories, levels, ordinal)

    def aligned(self, rows: Any) -> pd.DataFrame:
        """The training columns of new rows: by name where both have names, or else by position."""
        frame = as_frame(rows)
        if self.names is None or not isinstance(rows, pd.DataFrame):
            if frame.shape[1] != len(self.levels):
                raise UserError(
                    f"X has {frame.shape[1]} features, but cohortbench is expecting {len(self.levels)} "
                    "features as input."
                )
            return frame
        if frame.columns.equals(self.names):
            return frame
        if len(absent := self.names.difference(frame.columns, sort=False)):
            raise UserError(f"X lacks columns that were there in fit: {_some(absent)}.")
        return frame[self.names]

    def coded(self, rows: Any) -> Floats:
        frame = self.aligned(rows)
        singly = sorted({*self.categories, *_not_numbers(frame.dtypes.tolist())})
        if not singly:
            x = _floats(frame)
        else:
            x, plain = np.empty(frame.shape, order="F"), np.delete(np.arange(frame.shape[1]), singly)
            x[:, plain] = _floats(frame.take(plain, axis=1))
            for at, label in zip(singly, frame.columns[singly].tolist(), strict=True):
                column = frame[label]
                x[:, at] = _codes(column, self.categories[at]) if at in self.categories else _numbers(column)
        if (infinite := np.isinf(x)).any():
            raise UserError(
                f"Infinite values in {_some(frame.columns[infinite.any(axis=0)])}. Use NaN for a blank."
            )
        # Kernels are compiled for writable rows, and pandas hands out read-only views.
        return np.require(x, requirements=["C", "W"])

    def with_typical(self, x: Floats) -> "Header":
        if self.names is None:
            return self
        typical = landmarks(x[:: 1 + len(x) // _SAMPLE])
        typical[:, list(self.categories)] = np.nan
        return replace(self, typical=typical)

    def new_rows(self, rows: Any) -> Floats:
        """Coded, with a warning for a column in other units.

        An error would end a cross-validation by time.
        """
        x = self.coded(rows)
        if self.names is not None and self.typical is not None:
            sample = x[:: 1 + len(x) // _SAMPLE]
            for at in np.flatnonzero(rescaled(sample, self.typical)):
                (low, _, high), (first, _, last) = landmarks(sample)[:, at], self.typical[:, at]
                warnings.warn(
                    f"Column '{self.names[at]}' seems to be in other units: it runs from about {low:.3g} to "
                    f"{high:.3g}, but from {first:.3g} to {last:.3g} in fit.",
                    stacklevel=4,
                )
        return x

    def decoded(self, x: Floats, like: Any) -> Any:
        """Coded rows in the form and dtypes of `like`. Integer columns with fractions become floats."""
        if not isinstance(like, pd.DataFrame) and not self.categories:
            return x
        dtypes = self.aligned(like).dtypes.tolist()
        changed = [at for at, dtype in enumerate(dtypes) if dtype is not _FLOAT]
        columns = {at: _values(x[:, at], self.categories.get(at), dtypes[at]) for at in changed}
        frame = pd.DataFrame(x, copy=False)
        if changed:
            parts = [frame.drop(columns=changed), pd.DataFrame(columns, copy=False)]
            frame = pd.concat(parts, axis=1).sort_index(axis=1)
        return frame.to_numpy() if self.names is None else frame.set_axis(self.names, axis=1)


def as_frame(rows: Any) -> pd.DataFrame:
    if not isinstance(rows, pd.DataFrame):
        if isinstance(rows, list | tuple) and np.asarray(rows).dtype.kind == "U":
            rows = np.array(rows, dtype=object)  # or one word would turn every number into text
        elif hasattr(rows, "columns"):
            raise UserError("X must be a pandas DataFrame or an array. Convert it, as with `.to_pandas()`.")
        return pd.DataFrame(check_array(rows, dtype=None, ensure_all_finite=False), copy=False)
    if not len(rows):  # no columns is no mistake: a selector may keep none
        raise UserError("X is empty: it has no rows.")
    if rows.columns.has_duplicates:
        raise UserError(f"X has several columns named {_some(rows.columns[rows.columns.duplicated()])}.")
    return rows


def _floats(numbers: pd.DataFrame) -> Floats:
    values = numbers.to_numpy()
    if values.dtype == object:  # nullable columns
        return numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    return values.astype(np.float64, copy=False)


def _not_numbers(dtypes: list[Any]) -> list[int]:
    return [at for at, dtype in enumerate(dtypes) if dtype.kind not in "iuf"]


def _categories(column: pd.Series) -> pd.Index | None:
    """A column's levels, or None if it holds numbers after all."""
    kind = types.infer_dtype(column, skipna=True)
    if kind in _NUMBERS:
        return None
    if kind == "boolean":
        return pd.Index([False, True])
    if kind not in ("string", "mixed", "mixed-integer", "empty"):
        raise UserError(f"Column '{column.name}' holds {kind} values. Turn it into numbers, or drop it.")
    found = pd.Index(sorted(column.dropna().unique(), key=str), dtype=object)
    if len(found) > 20 and 2 * (is_number := pd.to_numeric(found, errors="coerce").notna()).sum() > len(
        found
    ):
        others = "" if is_number.all() else f", along with {_some(found[~is_number])}"
        raise UserError(
            f"Column '{column.name}' holds numbers written as text{others}. Convert it to numbers or, if "
            "they are codes, to the category dtype."
        )
    if len(found) > MAX_TEXT_LEVELS:
        raise UserError(
            f"Column '{column.name}' has {len(found):,} different texts, and the limit is "
            f"{MAX_TEXT_LEVELS:,}. Drop it if it is an ID or free text."
        )
    return found


def _codes(column: pd.Series, categories: pd.Index) -> Floats:
    if isinstance(values := column.array, pd.Categorical):
        own, distinct = values.codes, values.categories
        if distinct is categories:  # as in the training rows, and in any cut from the same DataFrame
            return np.where(own < 0, np.nan, own)
    else:
        own, distinct = pd.factorize(column)
    # Python's equality, under which 1, 1.0 and True are one level, as they are after a trip through a file.
    position = {level: float(code) for code, level in enumerate(categories.tolist())}
    codes = np.array([*(position.get(level, np.nan) for level in distinct.tolist()), np.nan])[own]
    if (unseen := np.isnan(codes) & (own >= 0)).any():
        warnings.warn(
            f"Column '{column.name}' has levels that were not there in fit, which count as blanks: "
            f"{_some(distinct[np.unique(own[unseen])])}.",
            stacklevel=2,
        )
    return codes


def _numbers(column: pd.Series) -> Floats:
    values = column.astype(object)
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    if (words := np.isnan(numbers) & values.notna().to_numpy()).any():
        raise UserError(f"Column '{column.name}' held numbers in fit, but now has {_some(values[words])}.")
    return numbers


def _values(coded: Floats, categories: pd.Index | None, dtype: Any) -> pd.Series | pd.Categorical:
    if categories is not None:
        # A column with no level at all stays blank, whatever code it was filled with.
        codes = np.where(coded < len(categories), coded, -1).astype(np.int64)
        if getattr(dtype, "categories", None) is categories:
            return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
        return pd.Series(pd.Categorical.from_codes(codes, categories)).astype(dtype)
    if dtype.kind in "iu":
        limits, known = np.iinfo(getattr(dtype, "numpy_dtype", dtype)), coded[~np.isnan(coded)]
        if not np.array_equal(known, np.clip(np.rint(known), limits.min, limits.max)):
            dtype = np.float64 if isinstance(dtype, np.dtype) else "Float64"
    return pd.Series(coded).astype(dtype)


def _some(values: Any) -> str:
    distinct = list(dict.fromkeys(values))
    more = f" and {len(distinct) - 5:,} more" if len(distinct) > 5 else ""
    return ", ".join(f"'{value}'" for value in distinct[:5]) + more

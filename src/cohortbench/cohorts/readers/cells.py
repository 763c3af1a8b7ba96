"""Telling numbers, words and blanks apart. Arrow parses the numbers, exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cohortbench.cohorts.values import Values, tidy
from cohortbench.errors import UserError

BLANKS = frozenset({"", "?", ".", "na", "n/a", "nan", "null", "<na>", "#n/a", "#null!", "#div/0!", "#value!"})
_EXACT = 1e15  # longer whole numbers are identifiers, which a float would round into each other
_GROUPED = r"[1-9]\d{0,2}(%s\d{3})+"
_SAMPLE = 2000


@dataclass(frozen=True)
class DecimalMark:
    """How a file writes numbers. What does not fit stays a word, and so is reported."""

    decimal: str | None  # None: nothing in the file says whether 1.234 is about one or about a thousand
    stated: bool = False  # by the user, so thousands separators can be trusted too

    @property
    def thousands(self) -> str:
        return r"[.' ]" if self.decimal == "," else r"[,' ]"


def decimal_mark(columns: Sequence[pa.Array], separator: str | None, stated: str | None) -> DecimalMark:
    """The mark of most of the numbers that can be read in only one way."""
    if stated or separator is None:
        return DecimalMark(stated or ".", bool(stated))
    step = max(1, len(columns[0]) * len(columns) // (100 * _SAMPLE))
    every = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    cells = pc.utf8_trim_whitespace(
        pa.concat_arrays([chunk[: len(chunk) // step + 1] for chunk in every.chunks])
    )
    commas, points = (
        int((_match(cells, rf"[+-]?\d*{mark}\d+") & ~_match(cells, "[+-]?" + _GROUPED % mark)).sum())
        for mark in (",", r"\.")
    )
    if commas > points and (separator != "," or not points):
        return DecimalMark(",")
    return DecimalMark(None if separator == ";" and not points else ".")


def to_values(name: str, cells: pa.Array | pa.ChunkedArray, mark: DecimalMark) -> Values:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    is_number = pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type)
    if is_number or (mark.decimal == "." and pa.types.is_string(cells.type)):
        numbers = _all_numbers(cells)
        if numbers is not None:
            return Values(name, numbers)
    try:
        # By way of text, a 32-bit 2.3 becomes 2.3 and not 2.2999999523.
        texts = cells.cast(pa.string())
    except pa.ArrowException:
        raise UserError(
            f"Column '{name}' holds {cells.type}, not plain values. Export it flat or omit it."
        ) from None
    typed = not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))
    return _mixed(name, texts, DecimalMark(".") if typed else mark)


def _all_numbers(cells: pa.Array) -> NDArray[np.float64] | None:
    """The quick way, for a column of nothing but plain numbers and empty cells."""
    try:
        numbers = _floats(cells)
    except pa.ArrowInvalid:
        return None
    return None if (np.abs(numbers) >= _EXACT).any() else numbers


def _floats(cells: pa.Array) -> NDArray[np.float64]:
    # Adding zero turns -0.0 into 0.0, which formats without a signed zero give.
    return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False) + 0.0)


def _match(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$")
    return np.asarray(found.fill_null(False).to_numpy(zero_copy_only=False))


def _numbers(texts: pa.Array, mark: DecimalMark) -> NDArray[np.float64]:
    """NaN for each text that is not a number."""
    texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, "−", "-"))
    point = "," if mark.decimal == "," else r"\."
    fits = _match(texts, rf"[+-]?(\d+{point}?\d*|{point}\d+)([eE][+-]?\d+)?") & ~_match(
        texts, r"[+-]?\d{16,}"
    )
    if mark.decimal is None:
        fits &= ~_match(texts, "[+-]?" + _GROUPED % point)
    if mark.stated:
        texts = pc.replace_substring_regex(texts, "[\u00a0\u202f]", " ")
        fits |= _match(texts, rf"[+-]?{_GROUPED % mark.thousands}({point}\d*)?")
        texts = pc.replace_substring_regex(texts, mark.thousands, "")
    numbers = np.full(len(texts), np.nan)
    numbers[fits] = _floats(pc.replace_substring(texts.filter(fits), ",", "."))
    return np.where(np.isinf(numbers), np.nan, numbers)


def _mixed(name: str, texts: pa.Array, mark: DecimalMark) -> Values:
    encoded = texts.dictionary_encode(null_encoding="encode")
    rows = encoded.indices.to_numpy()
    numbers = _numbers(encoded.dictionary, mark)
    others = np.flatnonzero(np.isnan(numbers))
    raw = [tidy(text or "") for text in encoded.dictionary.take(others).to_pylist()]
    keys = [text.casefold() for text in raw]
    # A word is shown in its commonest spelling, so that a stray YES does not rename a level.
    commonest: dict[str, str] = {}
    rarity = (-np.bincount(rows, minlength=len(numbers))[others]).tolist()
    for _, text, key in sorted(zip(rarity, raw, keys, strict=True)):
        if key not in BLANKS:
            commonest.setdefault(key, text)
    if not commonest:
        return Values(name, numbers[rows])
    order = {key: at for at, key in enumerate(sorted(commonest))}
    codes = np.full(len(numbers), -1)
    codes[others] = [order.get(key, -1) for key in keys]
    return Values(name, numbers[rows], tuple(commonest[key] for key in order), codes[rows])

"""Telling numbers, words and blanks apart. Arrow parses the numbers, exactly."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cohortbench.cohorts.values import DecimalMark, Values, is_numeral
from cohortbench.words import tidy

BLANKS = frozenset({"", "?", ".", "na", "n/a", "nan", "null", "<na>", "#n/a", "#null!", "#div/0!", "#value!"})
_EXACT = 1e15  # longer whole numbers are identifiers, which a float would round into each other
_GROUPED = r"[1-9]\d{0,2}(%s\d{3})+"
_SAMPLE = 2000
_FROM_00, _PAST_09 = pa.scalar("00"), pa.scalar("0:")  # made once, as that takes longer than comparing
LIMIT = r"^(<=|>=|[<>≤≥]) ?| ?\+$"  # beside the bound of a value past a limit, as in <0.01 and 90+
_PLAIN_TYPES = (
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null),
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view, pa.types.is_temporal),
)


def decimal_mark(columns: Sequence[pa.Array], separator: str, stated: str | None) -> DecimalMark:
    """The mark of most of the numbers that can be read in only one way. `columns` hold text."""
    if stated or not columns:
        return DecimalMark(stated or ".", bool(stated))
    length = max(_SAMPLE * 100 // len(columns), 20)
    heads = [each[:length] for each in columns]
    heads = [each.combine_chunks() if isinstance(each, pa.ChunkedArray) else each for each in heads]
    cells = pc.utf8_trim_whitespace(pa.chunked_array(heads, pa.string()).combine_chunks())
    commas, points = (
        _match(cells, rf"[+-]?\d*{mark}\d+") & ~_match(cells, "[+-]?" + _GROUPED % mark)
        for mark in (",", r"\.")
    )
    by_column = commas.reshape(len(heads), -1).sum(axis=1)
    for at in np.flatnonzero(by_column):
        # Between commas, a column that could be ticked boxes is no evidence; elsewhere, one that surely is.
        by_column[at] *= not lists_choices(heads[at].unique().to_pylist(), surely=separator != ",")
    if by_column.sum() > points.sum() and (separator != "," or not points.any()):
        return DecimalMark(",")
    return DecimalMark(None if separator == ";" and not points.any() else ".")


def lists_choices(texts: Collection[str | None], surely: bool = True) -> bool:
    """Whether cells such as 1,3 are ticked boxes: small whole numbers, always in rising order."""
    lists = [text.replace(" ", "").split(",") for text in texts if text and "," in text]
    if not lists or not all(re.fullmatch(r"0|[1-9]\d?", part) for parts in lists for part in parts):
        return False
    if not all(int(one) < int(other) for parts in lists for one, other in pairwise(parts)):
        return False
    firsts, lasts = ({parts[at] for parts in lists} for at in (0, -1))
    several = len(firsts) >= 2 and (len(lasts) >= 3 or lasts == {"2", "3"})
    alone = {text.strip() for text in texts if text}
    return not surely or max(map(len, lists)) > 2 or (several and all(parts[-1] in alone for parts in lists))


def could_be_grouped(cells: pa.Array) -> bool:
    """Whether a column's numbers, such as 268.955, could be whole ones with a point at the thousands."""
    texts = cells[:_SAMPLE].cast(pa.string()).drop_null()
    grouped = _match(texts, _GROUPED % r"\.")
    return bool(2 * grouped.sum() > len(texts) and _match(texts, r"[1-9]\d{0,2}(\.\d{1,3})*").all())


def to_values(
    name: str, cells: pa.Array | pa.ChunkedArray, mark: DecimalMark, nominal: bool = False
) -> Values:
    """`nominal` says that the config calls the column's values codes."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_duration(cells.type):
        cells = pc.divide(
            cells.cast(pa.duration("us"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False), 864e8
        )
    if not any(is_plain(cells.type) for is_plain in _PLAIN_TYPES):
        return unreadable(
            name,
            len(cells),
            "a list or other nested value" if pa.types.is_nested(cells.type) else f"of the type {cells.type}",
        )
    is_text = cells.type in (pa.string(), pa.large_string(), pa.string_view())
    # By way of text, a 32-bit 2.3 becomes 2.3 and not 2.2999999523.
    exact = pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type)
    texts = cells if exact else cells.cast(pa.string())
    if exact or (mark.decimal == "." and is_text and not nominal):
        numbers = _all_numbers(texts)
        if numbers is not None and (exact or not _has_padded(texts)):
            return Values(name, numbers)
    return _mixed(name, texts.cast(pa.string()), mark if is_text else DecimalMark("."), nominal)


def unreadable(name: str, rows: int, what: str) -> Values:
    return Values(name, np.full(rows, np.nan), unfit=f"not read: {what}")


def _has_padded(texts: pa.Array) -> bool:
    """Whether any starts with a zero and another digit. Comparing is far quicker than a pattern."""
    return bool(pc.any(pc.greater_equal(texts.filter(pc.less(texts, _PAST_09)), _FROM_00)).as_py())


def measured(words: Sequence[str], mark: DecimalMark) -> NDArray[np.float64]:
    """What words stand for in a column that is known to be numeric: a limit its bound, 072 its number."""
    texts = pc.replace_substring_regex(pa.array(words, pa.string()), LIMIT, "")
    numbers = _numbers(texts, mark)
    commas = np.isnan(numbers) & ~_match(texts, "[+-]?" + _GROUPED % "[.,]") & (not mark.stated)
    return np.where(commas, _numbers(texts, DecimalMark(",")), numbers)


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


def _are_codes(texts: pa.Array, numbers: NDArray[np.float64], nominal: bool) -> bool:
    """Whether the spelling of these distinct cells matters: 042 and 0042, 250.1 and 250.10, or 1,3."""
    if _match(texts, r"0\d[\d.]*").any():
        return True
    if len(texts) <= _SAMPLE and _match(texts, r"\d+, ?\d.*").any() and lists_choices(texts.to_pylist()):
        return True
    read = numbers[~np.isnan(numbers)]
    if not nominal and _match(texts, r"[A-Za-z]\d[\d.]+").sum() < 2:
        return False
    return len(np.unique(read)) < len(texts.filter(~np.isnan(numbers)).unique()) and bool((read % 1).any())


def _mixed(name: str, texts: pa.Array, mark: DecimalMark, nominal: bool) -> Values:
    encoded = texts.dictionary_encode(null_encoding="encode")
    rows = encoded.indices.to_numpy()
    numbers = _numbers(encoded.dictionary, mark)
    if _are_codes(pc.utf8_trim_whitespace(encoded.dictionary), numbers, nominal):
        spelling = pc.utf8_trim_whitespace(encoded.dictionary).to_pylist()
        numbers[[not is_numeral(text or "") for text in spelling]] = np.nan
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

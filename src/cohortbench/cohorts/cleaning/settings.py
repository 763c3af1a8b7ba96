"""Applying what a config says of a file's cells."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cohortbench.cohorts.checks.unknowns import is_code_word
from cohortbench.cohorts.cleaning.spellings import unified
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.readers.cells import LIMIT, measured
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded, is_numeral, spellings
from cohortbench.config.datasets import EVERY_COLUMN, Reading
from cohortbench.digests import digest
from cohortbench.words import counted, listing, tidy

MEASURED_FROM = 6  # distinct plain numbers; with fewer, `>2` is more likely a category than a limit


def cleaned(
    records: Records,
    reading: Reading,
    findings: Findings,
    numeric: Collection[str] = (),
    coded: Collection[str] = (),
) -> Records:
    """With values recoded, codes for missing blank, one spelling for each word, and limits at their bounds.

    `numeric` and `coded` name the columns whose type is known.
    """
    columns, numeric, coded = dict(records.columns), records.spelt(numeric), records.spelt(coded)
    for name, pairs in reading.recode.items():
        for each in records.spelt([name]):
            columns[each] = _recoded(columns[each], pairs)
    for name, codes in reading.missing.items():
        for each in records.columns if name == EVERY_COLUMN else records.spelt([name]):
            columns[each] = columns[each].blanked(columns[each].among(_unsealed(codes, columns[each])))
    limits = []
    for name, values in columns.items():
        if values.words and name not in coded:
            values, count = _at_bounds(values, records, name in numeric)
            limits += [f"{counted(count, 'value')} of '{name}'"] * bool(count)
        columns[name] = unified(values) if values.verbatim is None else values
    if limits:
        findings.notes.append(
            f"Past a limit, as in <0.01, and read as that limit: {listing(limits, quote=False)}."
        )
    findings.notes += records.notes
    return replace(records, columns=columns)


def sealed(reading: Reading) -> Reading:
    """For a model file. A word under `missing` may be someone's remark, so only a hash of it is kept."""
    missing = {
        name: tuple(_seal(code) if _is_remark(code) else code for code in codes)
        for name, codes in reading.missing.items()
    }
    return reading.model_copy(update={"missing": missing})


def _is_remark(code: object) -> bool:
    return (
        isinstance(code, str)
        and not is_code_word(code)
        and len(spellings(code)) == 1
        and not is_numeral(code)
    )


def _seal(word: object) -> str:
    return f"sealed {digest(folded(str(word)))}"


def _unsealed(codes: Collection[object], values: Values) -> list[object]:
    wanted = any(str(code).startswith("sealed ") for code in codes)
    return [*codes, *(word for word in values.words if wanted and _seal(word) in codes)]


def out_of_range(records: Records, reading: Reading) -> dict[str, np.ndarray]:
    """The cells of each column that lie outside its `range`."""
    found: dict[str, np.ndarray] = {}
    for name, (low, high) in reading.range.items():
        for each in records.spelt([name]):
            numbers = records.columns[each].numbers
            rows = (numbers < (-np.inf if low is None else low)) | (
                numbers > (np.inf if high is None else high)
            )
            found |= {each: rows} if rows.any() else {}
    return found


def within_range(records: Records, reading: Reading, findings: Findings) -> Records:
    outside = out_of_range(records, reading)
    if counts := [f"{counted(int(rows.sum()), 'value')} of '{name}'" for name, rows in outside.items()]:
        findings.notes.append(f"Outside their `range`, and read as missing: {listing(counts, quote=False)}.")
    blanked = {name: records.columns[name].blanked(rows) for name, rows in outside.items()}
    return replace(records, columns=records.columns | blanked)


def _recoded(values: Values, pairs: Collection[tuple[object, object]]) -> Values:
    """All at once, so that two values can swap."""
    for rows, new in [(values.among([old]), new) for old, new in pairs]:
        text = ("yes" if new else "no") if isinstance(new, bool) else tidy(str(new))
        if rows.any():
            renamed = {
                code: text for code, label in values.file_codes.items() if rows[values.among([label])].any()
            }
            values = replace(values, file_codes={**values.file_codes, **renamed})
            is_number = type(new) in (int, float) or is_numeral(text)
            values = values.assigned(rows, float(text) if is_number else text)
    return values


def _at_bounds(values: Values, records: Records, numeric: bool) -> tuple[Values, int]:
    """The column, and how many of its cells were limits."""
    if numeric and values.categorical and values.file_codes:
        values = values.reworded(
            {label: float(code) for code, label in values.file_codes.items() if is_numeral(code)}
        )
    if not numeric and values.distinct - len(values.words) < MEASURED_FROM:
        return values, 0
    is_limit = np.array([*(bool(re.search(LIMIT, word)) for word in values.words), False])
    words = [word for word, limit in zip(values.words, is_limit, strict=False) if limit or numeric]
    read = {
        word: number
        for word, number in zip(words, measured(words, records.mark).tolist(), strict=True)
        if number == number
    }
    if not read or values.codes is None:
        return values, 0
    counts = np.array([*(word in read for word in values.words), False]) & is_limit
    return values.reworded(read), int(counts[values.codes].sum())

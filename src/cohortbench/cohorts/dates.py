"""Recognising and reading dates."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values
from cohortbench.errors import UserError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[+-]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d\d)|(19|20)\d\d-(0\d|1[012])"
    rf"|(\d{{1,2}}[-/ .]*)?{_MONTH}[-/ ,]*(\d{{4}}|\d\d)|{_MONTH} \d{{1,2}},? \d{{4}}"
)
_DATE = re.compile(rf"({_DAY})([ t:,]+{_CLOCK})?|{_CLOCK}", re.IGNORECASE)
_NAMED = re.compile(r"(?i:(?<![a-z])(date|dob)(?![a-z]))|Date(?![a-z])")
_FORMATS = (
    *(
        order.replace("-", mark)
        for order in ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y")
        for mark in "-/."
    ),
    *("%Y%m%d", "%Y-%m", "%d%b%Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)


def is_date(values: Values) -> bool:
    """Whether most cells are dates or clock times, or all are numbers such as 20240131 or day counts."""
    if values.codes is not None:
        sample = values.codes[~values.blank][:: max(1, len(values) // 200)]
        dates = [at for at in set(sample.tolist()) if at >= 0 and _DATE.fullmatch(values.words[at])]
        return bool(dates) and bool(2 * np.isin(sample, dates).sum() > len(sample))
    numbers = values.tally[0]
    if not len(numbers) or numbers[0] < 10_000:
        return False
    if _NAMED.search(values.name) and numbers[-1] < 60_000:
        return True  # days since 1900 or 1960: a date that lost its format in Excel, SAS or Stata
    if len(numbers) >= 6 and numbers[0] > 190000 and numbers[-1] < 210100:
        numbers = 100 * numbers + 1  # months, as in 202401
    if numbers[0] < 19000101 or numbers[-1] > 21001231:
        return False
    return bool((np.isin(numbers % 100, range(1, 32)) & np.isin(numbers // 100 % 100, range(1, 13))).all())


def days(values: Values, records: Records, stated: str | None) -> NDArray[np.float64]:
    """Each cell's day as `date.toordinal` counts, NaN where blank. An ambiguous column is never guessed."""
    labels = values.labels
    with_clock = stated and "%M" in stated
    texts = [name if with_clock else re.sub(rf"(?i)[ t:,]+{_CLOCK}$", "", name) for name in labels.names]
    distinct = set(texts)
    readings = {
        form: found for form in ([stated] if stated else _FORMATS) if (found := _read(distinct, form))
    }
    if not readings:
        sample = list(distinct)[:50]
        best = stated or max(_FORMATS, key=lambda form: sum(bool(_read({text}, form)) for text in sample))
        unread = np.array([*(not _read({text}, best) for text in texts), False])[labels.codes]
        raise UserError(
            f"Cannot read the dates in '{values.name}': {records.examples(values, unread)}. "
            'Write them all as 2024-01-31, or set `date_format`, such as "%d/%m/%Y".'
        )
    (form, first), *others = readings.items()
    if rival := next((other for other, found in others if found != first), None):
        raise UserError(
            f"The dates in '{values.name}' can be read day first or month first, such as '{texts[0]}'. "
            f'Set `date_format` to "{form}" or "{rival}".'
        )
    return np.array([*(first[text] for text in texts), np.nan])[labels.codes]


def _read(texts: set[str], form: str) -> dict[str, int]:
    """Empty unless every text fits."""
    with suppress(ValueError, re.error):
        return {text: datetime.strptime(text, form).toordinal() for text in texts}
    return {}

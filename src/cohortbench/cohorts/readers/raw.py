"""What every reader returns, and the one step that finds the table in it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cohortbench.cohorts.readers.cells import decimal_mark, to_values, unreadable
from cohortbench.cohorts.readers.redcap import FORM_STATUS
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import DecimalMark, Values, folded
from cohortbench.config.datasets import Reading
from cohortbench.errors import UserError, unknown
from cohortbench.limits import check_size
from cohortbench.words import listing, tidy

UNNAMED = "unnamed column "
NAMELESS = (UNNAMED, "Unnamed: ")  # ours, and pandas'
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|median|count|std)\s*(:|\(.*\))?", re.IGNORECASE
)


@dataclass(frozen=True)
class Request:
    file: str
    suffix: str
    reading: Reading
    expected: tuple[str, ...]
    verbatim: bool  # keep the text of the other columns, so that an ID such as 007 can be written back
    nominal: tuple[str, ...] = ()  # columns whose values are known to be codes


@dataclass(frozen=True, eq=False)
class RawTable:
    names: Sequence[str]
    columns: list[pa.Array | pa.ChunkedArray]  # emptied as they are converted, to halve the peak memory
    row_numbers: NDArray[np.int64] | None = None  # by default 1, 2, ...
    categorical: frozenset[str] = frozenset()
    mark: DecimalMark | None = None  # of a file in which people type numbers as text
    notes: tuple[str, ...] = ()
    labels: Sequence[str | None] = ()  # descriptions of the columns
    file_codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column: code and label
    unread: Mapping[str, str] = field(default_factory=dict)  # what the columns are that have no plain values


def choose_table(with_data: Sequence[str], every: Sequence[str], request: Request, noun: str) -> str:
    """The sheet or data frame that `sheet` names, or the only one with data."""
    if wanted := request.reading.sheet:
        if matches := [name for name in every if folded(name) == folded(wanted)]:
            return wanted if wanted in matches else matches[0]
        raise UserError(f"In `sheet`: {unknown(noun, wanted, every)}")
    if len(with_data) > 1:
        raise UserError(
            f"{request.file} has several {noun}s of data: {listing(with_data)}. "
            "Name one with the `sheet` setting (--sheet on the command line)."
        )
    if not with_data:
        raise UserError(f"{request.file} is empty: it has no {noun} of data.")
    return with_data[0]


def wrong_encoding(request: Request) -> UserError:
    return UserError(
        f"{request.file} is not {request.reading.encoding or 'UTF-8'} text. Name its encoding with the "
        "`encoding` setting (--encoding on the command line): cp1252 for most Western Windows exports, "
        "utf-16 for Excel's 'Unicode text'. Or save it again as 'CSV UTF-8'."
    )


@contextmanager
def opening(request: Request, kind: str) -> Iterator[None]:
    """Around a library's parser, each of which has many exceptions of its own for a damaged file."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except UnicodeError:
        raise wrong_encoding(request) from None
    except Exception as failure:
        raise UserError(
            f"{request.file} is damaged, protected by a password, or not {kind} ({str(failure)[:200]}). "
            "Export it again, or give it the ending of its real format."
        ) from None


def to_records(table: RawTable, request: Request) -> Records:
    rows = len(table.columns[0]) if table.columns else 0
    check_size(request.file, rows=rows, columns=len(table.columns))
    names = [tidy(name) for name in table.names]
    forms = count(1)
    names = [f"{name} {next(forms)}" if name == FORM_STATUS else name for name in names]
    if twice := [name for name, times in Counter(names).items() if name and times > 1]:
        places = [str(at) for at, name in enumerate(names, 1) if name == twice[0]]
        raise UserError(
            f"{request.file} has duplicate column names: {listing(twice)} (the first is in columns "
            f"{' and '.join(places)}). Give each column its own name, in one header row."
        )
    mark = table.mark or decimal_mark([], "", request.reading.decimal)
    notes = ["Numbers were read with a decimal comma."] * (mark.decimal == ",")
    if table.labels and table.row_numbers is not None:
        notes.append("The row under the header describes the columns, and is not counted as a patient.")
    expected, nominal = (set(map(folded, each)) for each in (request.expected, request.nominal))
    columns, empty = {}, np.ones(rows, dtype=bool)
    for at, name in enumerate(names):
        values = _declared(table, at, name or f"{UNNAMED}{at + 1}", mark, folded(name) in nominal)
        if request.verbatim and _is_text(table.columns[at]) and folded(name) not in expected:
            values = replace(values, verbatim=np.array(table.columns[at].to_pylist(), dtype=object))
        table.columns[at] = None
        empty &= values.blank
        if name or not values.blank.all():
            columns[values.name] = values
    numbers = np.arange(1, rows + 1) if table.row_numbers is None else table.row_numbers
    if request.verbatim:  # risks may be pasted beside the file, so a row between patients keeps its place
        empty = np.logical_and.accumulate(empty[::-1])[::-1]
    records = Records(columns, numbers, (*table.notes, *notes), mark).take(~empty)
    if not len(records):
        raise UserError(f"{request.file} has a header but no rows of data: the table is empty.")
    return _without_summary(records)


def _declared(table: RawTable, at: int, name: str, mark: DecimalMark, nominal: bool) -> Values:
    """A column, with all that the file declares of it."""
    given, cells = table.names[at], table.columns[at]
    if given in table.unread:
        return unreadable(name, len(cells), table.unread[given])
    label = tidy(table.labels[at] or "") if at < len(table.labels) else ""
    return replace(
        to_values(name, cells, mark, nominal),
        categorical=given in table.categorical,
        file_codes=table.file_codes.get(given, {}),
        label="" if label == name else label,
    )


def _is_text(cells: pa.Array) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def _without_summary(records: Records) -> Records:
    """Without last rows that start with a word such as Total, which no patient's row above them has."""
    end = len(records)
    while end > 1:
        first = next((values for values in records.columns.values() if not values.blank[end - 1]), None)
        if first is not None:
            text = first.text(end - 1)
            if not _SUMMARY.fullmatch(text) or first.among([text]).sum() > 1:
                break
        end -= 1
    if end == len(records):
        return records
    note = f"From row {records.row_numbers[end]} on, the file holds totals or averages, which are left out."
    return replace(records.take(np.arange(len(records)) < end), notes=(*records.notes, note))

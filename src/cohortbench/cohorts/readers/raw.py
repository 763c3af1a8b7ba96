"""What every reader returns, and the one step that finds the table in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cohortbench.cohorts.readers.cells import decimal_mark, to_values
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import folded, tidy
from cohortbench.config.datasets import Reading
from cohortbench.errors import UserError, unknown
from cohortbench.limits import check_size
from cohortbench.words import listing

HEAD = 100  # rows in which the header is looked for
UNNAMED = "unnamed column "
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


@dataclass(frozen=True, eq=False)
class RawTable:
    names: Sequence[str]
    columns: list[pa.Array | pa.ChunkedArray]  # emptied as they are converted, to halve the peak memory
    row_numbers: NDArray[np.int64] | None = None  # by default 1, 2, ...
    categorical: frozenset[str] = frozenset()
    separator: str | None = None  # of a text file, whose numbers may have decimal commas
    notes: tuple[str, ...] = ()


def header_row(rows: Sequence[Sequence[str]], request: Request) -> int:
    """The first row that names an expected column, else the first that is not much narrower than the rest."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise UserError(f"{request.file} is empty. Export the table again.")
    usual = int(np.quantile([count for count in filled if count], 0.75, method="lower"))
    wide = [at for at, count in enumerate(filled) if 2 * count > usual]
    return next((at for at in wide if names_expected(rows[at], request)), wide[0])


def names_expected(row: Sequence[str], request: Request) -> bool:
    return not {folded(name) for name in request.expected}.isdisjoint(map(folded, row))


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


def to_records(grid: RawTable, request: Request) -> Records:
    rows = len(grid.columns[0]) if grid.columns else 0
    check_size(request.file, rows=rows, columns=len(grid.columns))
    names = [tidy(name) for name in grid.names]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        places = [str(at) for at, name in enumerate(names, 1) if name == twice[0]]
        raise UserError(
            f"{request.file} has duplicate column names: {listing(twice)} (the first is in columns "
            f"{' and '.join(places)}). Give each column its own name, in one header row."
        )
    mark = decimal_mark(grid.columns, grid.separator, request.reading.decimal)
    expected = set(map(folded, request.expected))
    columns, empty = {}, np.ones(rows, dtype=bool)
    for at, name in enumerate(names):
        values = to_values(name or f"{UNNAMED}{at + 1}", grid.columns[at], mark)
        is_text = grid.columns[at].type in (pa.string(), pa.large_string())
        if request.verbatim and is_text and folded(name) not in expected:
            values = replace(values, verbatim=np.array(grid.columns[at].to_pylist(), dtype=object))
        grid.columns[at] = None
        empty &= values.blank
        if name or not values.blank.all():
            declared = grid.names[at] in grid.categorical
            columns[values.name] = replace(values, categorical=True) if declared else values
    notes = (*grid.notes, *(["Numbers were read with a decimal comma."] if mark.decimal == "," else []))
    numbers = np.arange(1, rows + 1) if grid.row_numbers is None else grid.row_numbers
    records = Records(columns, numbers, notes).take(~empty)
    if not len(records):
        raise UserError(f"{request.file} has a header but no rows of data: the table is empty.")
    return _without_summary(records)


def _without_summary(records: Records) -> Records:
    """Without last rows that start with a word such as Total, which no patient's row above them has."""
    end = len(records)
    while end > 1:
        first = next(values for values in records.columns.values() if not values.blank[end - 1])
        text = first.text(end - 1)
        if not _SUMMARY.fullmatch(text) or first.among([frozenset({folded(text)})]).sum() > 1:
            break
        end -= 1
    if end == len(records):
        return records
    note = f"From row {records.row_numbers[end]} on, the file holds totals or averages, which are left out."
    return replace(records.take(np.arange(len(records)) < end), notes=(*records.notes, note))

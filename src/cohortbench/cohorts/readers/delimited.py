"""CSV and its kin. The csv module looks at the first rows, and Arrow parses the file."""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from cohortbench.cohorts.readers.cells import decimal_mark
from cohortbench.cohorts.readers.header import HEAD, find_header, names_expected
from cohortbench.cohorts.readers.raw import RawTable, Request, wrong_encoding
from cohortbench.errors import UserError
from cohortbench.limits import check_size
from cohortbench.words import counted, listing

SEPARATORS = ",;\t|"
_SIGNATURES = {
    b"PK\x03\x04": ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"PAR1": ".parquet",
    b"\x1f\x8b": ".csv.gz",
}
_MAX_RAGGED = 1000


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    labels: list[str]
    lines_above: int  # the header's own included
    width: int  # of most rows below it


def read(content: bytes, request: Request) -> RawTable:
    for signature, suffix in _SIGNATURES.items():
        if content.startswith(signature):
            raise UserError(
                f"{request.file} is not a text file. It looks like {suffix}: give it that ending."
            )
    encoding = codecs.lookup(request.reading.encoding or "utf-8").name.removesuffix("-sig")
    try:
        separator = request.reading.separator or _separator(_first_lines(content, encoding, request), request)
        if separator == " ":
            content, encoding = _single_spaced(content.decode(encoding)).encode(), "utf-8"
        layout = _layout(_first_lines(content, encoding, request), separator, request)
        lines = (content.count(b"\n") or content.count(b"\r")) + (not content.endswith((b"\n", b"\r")))
        check_size(request.file, rows=lines - layout.lines_above, columns=layout.width)
        if not layout.width:
            raise UserError(f"{request.file} has a header but no rows of data: the table is empty.")
        table, ragged = _parse(content, encoding, layout)
    except UnicodeError:
        raise wrong_encoding(request) from None
    except (csv.Error, pa.ArrowInvalid) as failure:
        if "UTF8" in str(failure):
            raise wrong_encoding(request) from None
        raise UserError(f'Cannot split {request.file} into cells. Look for a quote (") left open.') from None
    numbers = np.arange(table.num_rows + len(ragged)) + layout.lines_above + 1
    numbers = np.setdiff1d(numbers, [row.number for row in ragged], assume_unique=True)
    if len(numbers) + len(ragged) + layout.lines_above < lines and b'"' in content:
        _check_quotes(table, numbers, layout, request)
    notes = _check_widths(table, numbers, ragged, layout, request)
    names = (layout.header + [""] * layout.width)[: layout.width]
    mark = decimal_mark(table.columns, layout.separator, request.reading.decimal)
    return RawTable(names, table.columns, numbers, mark=mark, notes=notes, labels=layout.labels)


def _first_lines(content: bytes, encoding: str, request: Request) -> list[str]:
    lines = list(islice(io.TextIOWrapper(io.BytesIO(content), encoding, newline=""), HEAD))
    if any("\0" in line for line in lines):
        raise wrong_encoding(request)
    # Under a wrong separator a whole line is one cell.
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    return [line.removeprefix("\ufeff") for line in lines]


def _separator(lines: list[str], request: Request) -> str:
    """The one that reveals an expected column, else the one that gives most rows one width."""

    @cache
    def merit(separator: str) -> tuple[bool, int, int]:
        if not any(separator in line for line in lines) and separator != " ":
            return False, 0, 0
        split = map(_single_spaced, lines) if separator == " " else lines
        rows = [row for row in csv.reader(split, delimiter=separator) if len(row) > 1]
        width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
        return any(names_expected(row, request.expected) for row in rows), count, width

    best = max(SEPARATORS, key=merit)
    if merit(best)[0]:
        return best
    # Names and words have spaces of their own, so spaces must part nearly every line alike.
    named, count, _ = merit(" ")
    return (
        " "
        if count >= 0.9 * sum(bool(line.strip()) for line in lines) - 1
        and (named or not merit(best)[1])
        and count
        else best
    )


def _single_spaced(text: str) -> str:
    """Columns that are lined up with runs of spaces, parted by one.

    R's escaped quotes become doubled ones.
    """

    def plain(found: re.Match[str]) -> str:
        return found[1].replace('\\"', '""') if found[1] else " " * bool(found[2])

    return re.sub(
        r"""("(?:[^"\\]|\\.)*")|^[ \t]+|[ \t]+(?=[\r\n]|$)|([ \t]{2,}|\t)""", plain, text, flags=re.MULTILINE
    )


def _layout(lines: list[str], separator: str, request: Request) -> Layout:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows = [(row, reader.line_num) for row in reader]
    found = find_header([row for row, _ in rows], request)
    header, lines_above = found.names, rows[found.last][1]
    body = [row for row, _ in rows[found.last + 1 :] if row]
    row_names = {row[0] for row in body if len(row) == len(header) + 1 and row[-1].strip()}
    if body and len(row_names) == len(body) and all(line[0] in '"\r\n' for line in lines):
        header = ["", *header]  # R's write.table starts each row with its name, and gives that column none
    below = csv.reader(lines[lines_above:], delimiter=separator)
    widths = Counter(len(row) for row in below if row)
    named = max(place for place, name in enumerate(header, 1) if name.strip())
    # A separator at the end of each row, or of the header only, is harmless.
    width = max(widths, key=lambda each: (each >= named, widths[each], each == len(header)), default=0)
    return Layout(separator, header, found.labels, lines_above, width and max(width, named))


def _parse(content: bytes, encoding: str, layout: Layout) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
    """Every cell as text, and the rows of another width."""
    if encoding != "utf-8":
        content = content.decode(encoding).encode()
    elif not content.isascii():
        content.decode()  # Arrow cannot hand over a ragged row that is not UTF-8
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    names = [str(at) for at in range(layout.width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=1 << 24, skip_rows=layout.lines_above, column_names=names
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    return table, ragged


def _check_quotes(table: pa.Table, numbers: NDArray[np.int64], layout: Layout, request: Request) -> None:
    """A quote left open swallows the rows after it into one cell, which would lose them without a sign."""
    for column in table.columns:
        broken = pc.or_(pc.match_substring(column, "\n"), pc.match_substring(column, "\r"))
        for at in pc.indices_nonzero(broken).to_pylist():
            later = column[at].as_py().splitlines()[1:]
            if any(line.count(layout.separator) == layout.width - 1 for line in later):
                raise UserError(
                    f'In {request.file}, a quote (") opens in row {numbers[at]} and is not closed there, so '
                    "the rows after it are read as one cell. Close or remove it."
                )


def _check_widths(
    table: pa.Table,
    numbers: NDArray[np.int64],
    ragged: list[pyarrow.csv.InvalidRow],
    layout: Layout,
    request: Request,
) -> tuple[str, ...]:
    """Refuse rows whose cells may have shifted. Returns a note on any remarks under the table."""
    width = len(layout.header)
    filled = [row for row in ragged if row.text.strip(f' "\x1a{layout.separator}')]
    first = table.column(0).is_valid().to_numpy()
    last = numbers[first][-1] if first.any() else np.inf
    remarks = [row for row in filled if row.number > last and 2 * row.actual_columns <= width + 1 > 2]
    remarks = [row for row in remarks if re.match(r"\W*[^\W\d]", row.text)]
    wrong = {row.number: row.actual_columns for row in filled[:_MAX_RAGGED] if row not in remarks}
    for column in table.columns[width:]:
        spilt = pc.not_equal(pc.utf8_trim_whitespace(column), "").fill_null(False).to_numpy()
        wrong |= dict.fromkeys(numbers[spilt][:_MAX_RAGGED].tolist(), layout.width)
    if wrong:
        shown = listing((f"row {row} has {wrong[row]}" for row in sorted(wrong)), 5, quote=False)
        amount = "many" if wrong[min(wrong)] > layout.width or layout.width > width else "few"
        raise UserError(
            f"{request.file} has rows with too {amount} cells: the header has {width}, but {shown}. Give "
            "every row one cell per column, and put quotes around a value that contains "
            f"{layout.separator!r}."
        )
    return (f"Left out: {counted(len(remarks), 'line')} of text under the table.",) if remarks else ()

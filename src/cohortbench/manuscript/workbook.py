"""A manuscript's tables as a workbook of numbers, with a sheet for each and one that lists them."""

import io
import math
import re
from collections.abc import Iterator, Sequence

from openpyxl import Workbook
from openpyxl.cell.cell import Cell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from cohortbench.manuscript.blocks import Captioned, Manuscript
from cohortbench.manuscript.plain_text import plain, prose
from cohortbench.report.exhibits import file_stem
from cohortbench.report.tables.numbers import in_numbers
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import decimal

CONTENTS = "Contents"
HEADINGS_ROW = 3
LONGEST_NAME = 31  # of a sheet, in Excel
NARROWEST, WIDEST = 11, 70  # a column, in letters
ABOUT = (
    "An interval's ends have columns of their own, low and high. Percentages are shares of 1. Where a count "
    "is masked, its cell is empty and a note stands beside it."
)
_BOLD, _LINK = Font(name="Calibri", size=11, bold=True), Font(name="Calibri", size=11, underline="single")


def workbook_file(manuscript: Manuscript) -> bytes:
    tables = [(each, each.exhibit) for each in manuscript.captioned if isinstance(each.exhibit, TextTable)]
    names = list(_sheet_names([each for each, _ in tables]))
    book = Workbook()
    book.properties.creator = None
    book.remove(book.worksheets[0])
    listed = [[name, each.title] for name, (each, _) in zip(names, tables, strict=True)]
    contents = book.create_sheet(CONTENTS)
    _fill(contents, CONTENTS, TextTable(CONTENTS, CONTENTS, ("Sheet", "Table"), listed, [ABOUT]))
    for row, (name, (each, table)) in enumerate(zip(names, tables, strict=True), HEADINGS_ROW + 1):
        _fill(book.create_sheet(name), each.caption, table)
        link = contents.cell(row, 1)
        link.hyperlink, link.font = Hyperlink(link.coordinate, location=f"'{name}'!A1"), _LINK
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def _sheet_names(tables: Sequence[Captioned]) -> Iterator[str]:
    """A table's number, or else the end of its name, which tells most."""
    taken = {CONTENTS.casefold()}
    for table in tables:
        name = stem = table.number or file_stem(table.exhibit.name)[-LONGEST_NAME:]
        copies = 1
        while name.casefold() in taken:
            copies += 1
            name = f"{stem} ({copies})"[-LONGEST_NAME:]
        taken.add(name.casefold())
        yield name


def _fill(sheet: Worksheet, caption: str, table: TextTable) -> None:
    digits = [table.digits] if isinstance(table.digits, int) else table.digits
    places, table = max(3, *digits), in_numbers(table)  # an equation's coefficients need more decimals
    _write(sheet, 1, 1, caption).font = _BOLD
    for column, texts in enumerate(zip(table.columns, *table.rows, strict=True), 1):
        heading, *cells = (_write(sheet, row, column, value) for row, value in enumerate(texts, HEADINGS_ROW))
        for cell in cells:
            if isinstance(cell.value, float) and abs(cell.value) >= 10**-places:  # else it would show as 0
                cell.number_format = "0." + "0" * places
        heading.font, heading.alignment = _BOLD, Alignment(wrap_text=True, vertical="bottom")
        words = [*texts[0].split(), *(each for each in texts[1:] if isinstance(each, str))]
        width = min(max(NARROWEST, *map(len, words), 0), WIDEST)
        sheet.column_dimensions[get_column_letter(column)].width = width + 2
    for row, note in enumerate(table.notes, HEADINGS_ROW + len(table.rows) + 2):
        _write(sheet, row, 1, prose(note))
    sheet.freeze_panes = f"A{HEADINGS_ROW + 1}"


def _write(sheet: Worksheet, row: int, column: int, value: Value) -> Cell:
    cell = sheet.cell(row, column)
    if isinstance(value, float) and not math.isfinite(value):  # a sheet has no such numbers
        value = None if math.isnan(value) else decimal(value).replace("inf", "∞")
    if isinstance(value, str):
        # Excel would read _x0041_ as the code of a letter.
        cell.value = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", plain(value)) or None
        if cell.value:  # openpyxl takes =1+1 for a formula and #N/A for an error, as Excel would on an edit
            cell.data_type, cell.quotePrefix = "s", cell.value[0] in "=+-@#"
    else:
        cell.value = value
    return cell

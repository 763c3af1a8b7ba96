"""Excel and OpenDocument workbooks, through calamine."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import timedelta
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cohortbench.cohorts.readers.cells import could_be_grouped, decimal_mark
from cohortbench.cohorts.readers.header import HEAD, find_header
from cohortbench.cohorts.readers.raw import RawTable, Request, choose_table, opening
from cohortbench.cohorts.values import DecimalMark, spelt
from cohortbench.errors import UserError
from cohortbench.limits import MAX_WORKBOOK_BYTES, check_size
from cohortbench.words import listing

_NO_MERGES = ".ods"  # calamine does not give its merged cells
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read(content: bytes, request: Request) -> RawTable:
    with opening(request, "a workbook"):
        _check_unzipped(content, request)
        sheet = _sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), request)
        check_size(request.file, rows=sheet.height, columns=sheet.width)
        rows = sheet.to_python(skip_empty_area=False)
        merged = sheet.merged_cell_ranges if request.suffix != _NO_MERGES else []
    header = find_header([list(map(_text, row)) for row in rows[:HEAD]], request)
    at = header.last
    for (top, left), (bottom, _) in merged:
        # A patient's ID merged down several rows belongs to each of them.
        for row in rows[top + 1 : bottom + 1] if top > at else ():
            row[left : left + 1] = rows[top][left : left + 1]
    body = list(zip(*rows[at + 1 :], strict=True))
    # Among text, number cells must be written with the mark of that text.
    typed = (
        pa.array([cell if isinstance(cell, str) else None for cell in cells[:2000]], pa.string())
        for cells in body
    )
    mark = decimal_mark(list(typed), "", request.reading.decimal)
    columns = [_column(cells, mark.decimal or ".") for cells in body]
    notes = _thousands(header.names, columns, mark, request) if mark.decimal == "," else ()
    if not columns:
        raise UserError(f"{request.file} has a header but no rows of data: the table is empty.")
    return RawTable(
        header.names, columns, np.arange(at + 2, len(rows) + 1), labels=header.labels, mark=mark, notes=notes
    )


def _thousands(
    names: list[str], columns: list[pa.Array], mark: DecimalMark, request: Request
) -> tuple[str, ...]:
    """A spreadsheet set to English leaves 1,15 as text, and takes 268.955 for a thousandth of its value."""
    doubtful = {name: cells for name, cells in zip(names, columns, strict=True) if could_be_grouped(cells)}
    if doubtful and not mark.stated:
        raise UserError(
            f"{request.file} has text with decimal commas, so the points in {listing(doubtful)} may separate "
            'thousands. If they do, set `decimal` to "," (--decimal on the command line). Otherwise '
            "make every cell a number in the workbook."
        )
    typed = [name for name, cells in doubtful.items() if cells.type == pa.float64()]
    return (f"Number cells are read as they stand, so check the size of {listing(typed)}.",) if typed else ()


def _check_unzipped(content: bytes, request: Request) -> None:
    """Before calamine, which sets memory aside for every cell up to the last one."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (size := sum(member.file_size for member in archive.infolist())) > MAX_WORKBOOK_BYTES:
            raise UserError(
                f"{request.file} unzips to {size:,} bytes, and the limit for a workbook is "
                f"{MAX_WORKBOOK_BYTES:,}. Save the sheet as CSV."
            )
        for member in archive.namelist():
            with archive.open(member) as stream:
                last = _LAST_CELL.search(stream.read(4096))
            if last:
                columns = reduce(lambda total, letter: 26 * total + letter - ord("@"), last[1], 0)
                check_size(f"A sheet of {request.file}", rows=int(last[2]), columns=columns)


def _sheet(workbook: CalamineWorkbook, request: Request) -> CalamineSheet:
    """Hidden sheets, and those with one row or column such as a few remarks, are not sheets of data."""
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    shown = (
        [] if request.reading.sheet else [each for each in sheets if each.visible == SheetVisibleEnum.Visible]
    )
    open_sheet = partial(workbook.get_sheet_by_name, load_merged_cells=request.suffix != _NO_MERGES)
    opened = {each.name: open_sheet(each.name) for each in shown}
    with_data = [name for name, sheet in opened.items() if min(sheet.height, sheet.width) > 1]
    with_data = with_data or [name for name, sheet in opened.items() if sheet.height]
    name = choose_table(with_data, [each.name for each in sheets], request, "sheet")
    return opened[name] if name in opened else open_sheet(name)


def _column(cells: Sequence[Any], mark: str) -> pa.Array:
    if (kinds := set(map(type, cells))) <= {int, float}:
        return pa.array(np.array(cells, dtype=np.float64))
    if timedelta in kinds:
        cells = [cell / timedelta(days=1) if isinstance(cell, timedelta) else cell for cell in cells]
    if all(cell == "" or type(cell) in (int, float) for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array([_text(cell, mark) or None for cell in cells], pa.string())


def _text(cell: Any, mark: str = ".") -> str:
    return spelt(cell).replace(".", mark) if isinstance(cell, float) else str(cell)

"""Awkward tables, in Word and in the workbook."""

import io
import math

import docx
import openpyxl
import pytest
from docx.table import Table
from PIL import Image

from cohortbench.manuscript.blocks import Captioned, Manuscript
from cohortbench.manuscript.pictures import Picture
from cohortbench.manuscript.plain_text import plain
from cohortbench.manuscript.word import MOST_VALUES, word_file
from cohortbench.manuscript.workbook import workbook_file
from cohortbench.report.figures.figure import Figure
from cohortbench.report.tables.table import TextTable
from tests.manuscript.reading import of_tables, word_tables

TEXTS = {
    "=1+1": "=1+1",
    "\x00=SUM(A1)": "=SUM(A1)",
    "#N/A": "#N/A",
    "a\x07b\x0bc\ufffed\ud800e\nf": "a b c d e f",
    "</w:t><r>&amp;</r>": "</w:t><r>&amp;</r>",
    "007": "007",
    "肌酐": "肌酐",
}


def in_word(*tables):
    return io.BytesIO(word_file(of_tables(*tables), {}))


def in_workbook(*tables):
    return openpyxl.load_workbook(io.BytesIO(workbook_file(of_tables(*tables))))


@pytest.mark.parametrize(("given", "shown"), TEXTS.items(), ids=map(ascii, TEXTS))
def test_a_users_text_stays_text_wherever_it_stands(given, shown):
    table = TextTable("t", given, [given], [[given]], [given])
    assert word_tables(in_word(table)) == {shown: [[shown], [shown]]}
    contents, sheet = in_workbook(table)
    cells = [contents["B4"], *(sheet[each] for each in ("A1", "A3", "A4", "A6"))]
    assert [(each.value, each.data_type) for each in cells] == [(shown, "s")] * 5


def test_intervals_become_numbers_and_what_is_no_number_does_not():
    rows = [["a", "48% (40% to 56%)", math.inf], ["b", "<5", math.nan]]
    sheet = in_workbook(TextTable("t", "T", ["Name", "Risk", "Ratio"], rows))["t"]
    assert list(sheet.iter_rows(min_row=4, values_only=True)) == [
        ("a", 0.48, 0.4, 0.56, None, "∞"),
        ("b", None, None, None, "<5", None),
    ]


def test_sheets_have_names_that_excel_takes():
    names = ("contents", "a/b[c]", "x" * 40, "y" + "X" * 40)
    sheets = in_workbook(*(TextTable(each, "T", ["A"], [[1]]) for each in names)).sheetnames
    assert len({each.casefold() for each in sheets}) == 5 and max(map(len, sheets)) <= 31


@pytest.mark.parametrize(("count", "sideways", "parts"), [(3, False, 1), (8, True, 1), (20, True, 3)])
def test_a_wide_table_is_turned_and_then_split_but_never_cut(count, sideways, parts):
    cells = [f"0.{at:03} (0.100 to 0.900)" for at in range(count)]
    file = in_word(TextTable("t", "T", ["Site", *["AUC"] * count], [["north", *cells]]))
    document = docx.Document(file)
    page = document.sections[-1]
    assert sorted(round(side.mm) for side in (page.page_width, page.page_height)) == [210, 297]
    assert (page.page_width > page.page_height) == sideways
    grids = [each for each in document.iter_inner_content() if isinstance(each, Table)]
    room = (page.page_width - page.left_margin - page.right_margin) / 12700
    assert len(grids) == parts
    assert all(sum(column.width.pt for column in each.columns) < room + 1 for each in grids)
    rows = [[" ".join(cell.text.split()) for cell in each.rows[1].cells] for each in grids]
    assert {row[0] for row in rows} == {"north"} and [text for row in rows for text in row[1:]] == cells


@pytest.mark.parametrize(("size", "sideways"), [((270, 1500), False), ((1100, 300), True)])
def test_a_large_figure_is_shrunk_to_its_page(size, sideways):
    Image.new("RGB", size).save(png := io.BytesIO(), "png")
    figure = Captioned(Figure("f", "F", "", None), "Figure 1", "F")
    file = word_file(Manuscript([figure], []), {figure: Picture(b"", b"", png.getvalue(), *size)})
    document = docx.Document(io.BytesIO(file))
    page, [shape] = document.sections[-1], document.inline_shapes
    assert (page.page_width > page.page_height) == sideways
    assert shape.width.pt < page.page_width.pt - 2 * page.left_margin.pt + 1
    assert shape.height.pt < page.page_height.pt - 2 * page.top_margin.pt


def test_a_very_long_table_is_left_to_the_workbook():
    table = TextTable("t", "T", ["Gene"], [[at] for at in range(MOST_VALUES + 1)])
    document = docx.Document(in_word(table))
    assert not document.tables and "only in the workbook" in document.paragraphs[-1].text
    assert in_workbook(table)["t"].max_row == MOST_VALUES + 4


def test_a_path_loses_its_folders_and_a_unit_does_not(tmp_path):
    assert plain(f"own(weights={tmp_path}/w.npy) and ~/study/b.csv") == "own(weights=w.npy) and b.csv"
    for text in ("Platelets (/mm3/h)", "mg/kg/day", "https://example.org/usr/a"):
        assert plain(text) == text

"""The exported files of a censored study, against its report."""

import csv
import io
import json
import re
import zipfile
from collections import Counter

import docx
import openpyxl
import pytest
from PIL import Image

from cohortbench.report.text.wording import decimal
from tests.manuscript.conftest import PRIVATE
from tests.manuscript.reading import page_tables, page_text, word_tables, word_text
from tests.support import ROOT

OWN_TABLES = ("Flow of patients", "Where each item of TRIPOD+AI is answered")
NUMBER = r"[−+]?\d+(?:[.,]\d+)*%?"
CITATION = r"(?:Table|Figure) S?\d+"


@pytest.fixture(scope="module")
def word(exported):
    return exported.output / "manuscript.docx"


@pytest.fixture(scope="module")
def tables(word):
    return word_tables(word)


def test_every_table_in_word_is_one_of_the_reports_cell_for_cell(exported, tables):
    on_page = page_tables(exported.report["report.html"])
    copied = {caption: rows for caption, rows in tables.items() if not caption.endswith(OWN_TABLES)}
    assert len(copied) > 20
    assert [caption for caption, rows in copied.items() if rows not in on_page] == []


def test_every_table_of_the_model_is_in_word(exported, tables):
    titles = [
        text.split("**")[1] for name, text in exported.report.items() if re.search(r"-model-.*md$", name)
    ]
    assert len(titles) > 8
    assert {each.removesuffix(": ours") for each in titles} <= {each.partition(". ")[2] for each in tables}


def test_the_methods_are_the_reports(exported, word):
    assert len(said := word_text(word, "Methods")) > 1000
    assert said in page_text(exported.report["report.html"])


def test_every_number_in_the_results_is_in_the_report(exported, word):
    said = re.sub(f"{CITATION}|95% interval ", "", word_text(word, "Results"))
    page = page_text(exported.report["report.html"].replace("</td>", " ")).replace("95% interval ", "")
    intervals = re.findall(rf"{NUMBER} \({NUMBER} to {NUMBER}\)", said)
    assert len(intervals) > 10 and [each for each in intervals if each not in page] == []
    # The report leaves it to the reader to add up the rows that were read and excluded.
    assert said.startswith("Of 460 rows in the data, we excluded 4.")
    assert set(re.findall(NUMBER, said.partition(".")[2])) <= set(re.findall(NUMBER, page))


@pytest.mark.parametrize(
    ("key", "words", "places"),
    [
        ("auc", "the AUC was", 2),
        ("slope", "the calibration slope", 2),
        ("brier", "the Brier score", 3),
        ("observed_over_expected", "observed to expected events was", 2),
        ("net_benefit", "net benefit", 3),
    ],
)
def test_the_results_give_each_measure_its_own_value(exported, word, key, words, places):
    model = json.loads(exported.report["summary.json"])["ours"]["model"]
    assert f"{words} {decimal(model[key], places)} (" in word_text(word, "Results")


def test_the_flow_adds_up_to_the_files(exported, tables):
    [(_, read, *excluded, analysed, ours, theirs)] = [
        rows for caption, rows in tables.items() if caption.endswith("Flow of patients")
    ]
    assert (read[1], [row[1] for row in excluded], analysed[1]) == ("460", ["2", "2"], "456")
    for row, file in ((ours, "ours.csv"), (theirs, "theirs.csv")):
        patients = [each for each in csv.DictReader((exported.folder / file).open()) if each["months"]]
        ends = [(float(each["months"]), each["died"] == "1") for each in patients]
        events = sum(died and months <= 10 for months, died in ends)
        censored = sum(not died and months < 10 for months, died in ends)
        assert row[1:] == [str(each) for each in (len(ends), events, len(ends) - events - censored, censored)]


def test_exhibits_are_numbered_in_order_and_all_that_are_cited_exist(word, tables):
    captions = [each.text for each in docx.Document(word).paragraphs if each.style.name == "Caption"]
    numbers, counts = [each.partition(". ")[0] for each in captions], Counter()
    for number in numbers:
        counts[series := number.rstrip("0123456789")] += 1
        assert number == f"{series}{counts[series]}"
    assert captions[:2] == ["Figure 1. Flow of patients", "Table 1. Patients of ours, by site or test set"]
    cited = re.findall(CITATION, word_text(word, "Results") + str(tables[captions[-1]]))
    assert len(cited) > 30 and set(cited) <= set(numbers)


def test_every_item_of_tripod_is_answered_or_left_to_the_author(tables):
    _, *rows = list(tables.values())[-1]
    assert len(rows) == 52 and {int(re.match(r"\d+", row[0])[0]) for row in rows} == set(range(1, 28))
    assert all(where or left for _, _, where, left in rows)
    places = {item: where for item, _, where, _ in rows}
    assert places["16"] == "Table 1" and places["17"] == ""
    subgroups = next(each for each in tables if each.endswith("The model in subgroups"))
    assert subgroups.partition(".")[0] in places["14"]


def test_each_sheet_has_the_numbers_of_the_reports_csv_file(exported):
    contents, *sheets = openpyxl.load_workbook(exported.output / "tables.xlsx")
    assert [row[0] for row in contents.iter_rows(min_row=4, values_only=True)][: len(sheets)] == [
        each.title for each in sheets
    ]
    files = [list(csv.reader(io.StringIO(text))) for name, text in exported.report.items() if "csv" in name]

    def same(value, text):
        if isinstance(value, int | float):
            return value == pytest.approx(float(text), rel=1e-12)
        return (value or "") == text.removeprefix("'")

    def matches(rows, lines):
        pairs = (zip(row, line, strict=True) for row, line in zip(rows, lines, strict=False))
        return len(rows[0]) == len(lines[0]) and all(same(*pair) for each in pairs for pair in each)

    for sheet in (each for each in sheets if not each["A1"].value.endswith(OWN_TABLES)):
        rows = list(sheet.iter_rows(min_row=3, values_only=True))
        assert any(matches(rows, lines) for lines in files), sheet["A1"].value
    performance = next(each for each in sheets if each["A1"].value.endswith("The model's performance"))
    assert performance["B4"].value == pytest.approx(
        json.loads(exported.report["summary.json"])["ours"]["model"]["auc"], rel=1e-12
    )


def test_each_figure_in_word_is_a_pdf_and_a_tiff_of_600_dpi_without_alpha(exported, word):
    tiffs = list((exported.output / "figures").glob("*.tiff"))
    assert len(tiffs) == len(docx.Document(word).inline_shapes) > 10
    assert "Figure-1-ours-flow.tiff" in {each.name for each in tiffs}
    for file in tiffs:
        with Image.open(file) as image:
            assert (image.mode, image.info["dpi"]) == ("RGB", (600, 600)) and image.width > 1500
        assert file.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_no_file_holds_a_path_an_author_or_a_patients_value(exported, word):
    parts = []
    for file in (each for each in exported.output.rglob("*") if each.is_file()):
        if file.suffix in (".docx", ".xlsx"):
            with zipfile.ZipFile(file) as archive:
                parts += map(archive.read, archive.namelist())
        else:
            parts.append(file.read_bytes())
    for secret in (str(exported.folder), str(ROOT), PRIVATE, "/Author"):
        assert not any(secret.encode() in each for each in parts), secret
    about, book = docx.Document(word).core_properties, openpyxl.load_workbook(exported.output / "tables.xlsx")
    assert (about.author, about.last_modified_by, about.comments) == ("", "", "")
    with zipfile.ZipFile(exported.output / "tables.xlsx") as archive:
        assert b"creator" not in archive.read("docProps/core.xml") and not book.properties.lastModifiedBy

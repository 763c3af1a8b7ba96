import math

import pytest

from cohortbench.analysis.inference import Interval
from cohortbench.report.exhibits import exhibit_files
from cohortbench.report.tables.numbers import in_numbers
from cohortbench.report.tables.table import TextTable
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.model import share_text
from cohortbench.report.text.wording import p_text

THIRD = Interval(1 / 3, 0.123456, 0.654321)


def numbers(columns, *rows):
    table = in_numbers(TextTable("any", "", columns, rows))
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def test_the_csv_file_has_every_digit_and_the_others_what_the_page_shows():
    rows = [["model", interval_text(THIRD, signed=True), p_text(0.00002)], ["none", "", ""]]
    files = dict(exhibit_files([TextTable("gain", "", ["Who", "Gain (95% interval)", "p"], rows)]))
    assert files["tables/gain.csv"].splitlines() == [
        "Who,Gain,Gain low,Gain high,p",
        f"model,{1 / 3},0.123456,0.654321,2e-05",
        "none,,,,",
    ]
    assert "+0.33 (+0.12 to +0.65)" in files["tables/gain.md"]


def test_shares_are_fractions_of_one():
    exact, shown = numbers(["Measure", "Value"], ["PPV", share_text(THIRD)], ["Mean risk", "48.1%"])
    assert (exact["Value"], exact["Value high"], shown["Value"]) == (1 / 3, 0.654321, 0.481)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("−0.028 (−0.173 to +0.116)", {"x": -0.028, "x low": -0.173, "x high": 0.116}),
        ("1.20 (−∞ to ∞)", {"x": 1.2, "x low": -math.inf, "x high": math.inf}),
        ("1,204 (26%)", {"x": 1204, "x share": 0.26}),
        ("75.9 (8.9)", {"x": 75.9, "x SD": 8.9}),
        ("2e-05", {"x": 2e-05}),
        ("<5", {"x": None, "x note": "<5"}),
        ("10:1", {"x": "10:1"}),
        ("042", {"x": "042"}),
    ],
)
def test_text_is_parsed_and_a_second_pass_changes_nothing(text, parts):
    [row] = numbers(["Row", "x"], ["first", text])
    assert row == {"Row": "first", **parts}
    assert numbers(list(row), ["" if each is None else str(each) for each in row.values()]) == [row]


@pytest.mark.parametrize("columns", [["Predictor", "Value"], ["Column", "Level"]])
def test_names_and_levels_that_look_like_numbers_stay_text(columns):
    rows = [["2019", "1 (0 to 5)"], ["2020", "10%"]]
    assert [list(row.values()) for row in numbers(columns, *rows)] == rows


def test_beside_a_masked_count_a_score_is_no_finer_than_on_the_page():
    rows = [["east", "masked", interval_text(THIRD)], ["west", 40, interval_text(THIRD)]]
    assert [row["AUC"] for row in numbers(["Site", "Events", "AUC"], *rows)] == [0.33, 1 / 3]

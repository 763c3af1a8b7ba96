from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortbench.report.exhibits import exhibit_files
from cohortbench.report.figures.charts import ChartAxis, ChartRow, Series, curves, heat_map, marks
from cohortbench.report.page.layout import MOST_ROWS, shown
from cohortbench.report.tables.table import TextTable


def elements(figure, tag):
    return list(ElementTree.fromstring(figure.svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def label_at(figure, text):
    [label] = [each for each in elements(figure, "text") if each.text == text]
    return float(label.get("x")), float(label.get("y"))


def test_a_point_lies_at_the_ticks_of_its_values():
    series = Series("", [20, np.nan], [0.4, 0.9], points=True)
    figure = curves("a", "", "", ChartAxis("x", 1, 200, log=True), ChartAxis("y", percent=True), [series])
    [point] = elements(figure, "circle")
    assert float(point.get("cx")) == label_at(figure, "20")[0]
    assert float(point.get("cy")) == pytest.approx(
        label_at(figure, "40%")[1] - 4
    )  # text sits below its middle
    assert label_at(figure, "20")[0] - label_at(figure, "2")[0] == pytest.approx(
        label_at(figure, "100")[0] - label_at(figure, "10")[0], abs=0.2
    )


def test_an_interval_without_ends_stops_at_the_axis():
    figure = marks("a", "", "", ChartAxis("x", -0.1, 0.1), [ChartRow("a", 0.05, "", (-np.inf, np.inf))])
    left, right = (label_at(figure, text)[0] for text in ("−0.10", "0.10"))
    line = elements(figure, "path")[-1].get("d")
    assert line.startswith(f"M{left} ") and line.endswith(f"H{right}")


@given(st.lists(st.integers(-(10**6), 10**6).map(lambda count: count / 1000), min_size=1))
def test_a_scale_holds_its_values_between_a_few_distinct_ticks(values):
    scale = ChartAxis.around("", values)
    texts = [text for _, text in scale.ticks(0, 1)]
    assert scale.low - 1e-9 <= min(values) <= max(values) <= scale.high + 1e-9
    assert 2 <= len(set(texts)) == len(texts) <= 7


@given(st.text(max_size=200))
def test_any_label_leaves_a_heat_map_well_formed(label):
    figure = heat_map("a", label, "", [label], [label, "b"], [["0.7", "failed"]], np.array([[0.4, np.nan]]))
    assert {"0.7", "failed"} <= {each.text for each in elements(figure, "text")}


def test_files_stay_distinct_and_inside_their_folder():
    names = ["a b", "a_b", "A_b", "a/b", "../a", "é" * 300, "è" * 300, "a_b"]
    paths = [path for path, _ in exhibit_files(TextTable(name, "", ["x"], [[1]]) for name in names)]
    assert len({path.casefold() for path in paths}) == 3 * len(names)
    assert all(path.count("/") == 1 and ".." not in path and len(path) < 200 for path in paths)


def test_a_table_cut_short_on_the_page_says_where_the_rest_is():
    table = shown(TextTable("kept", "", ["x"], [[at] for at in range(5000)]))
    assert len(table.rows) == MOST_ROWS
    assert "tables/kept.csv" in table.notes[-1]

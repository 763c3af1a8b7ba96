import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Curves, Series
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.heat_map import HeatMap
from cohortbench.report.figures.lettering import widest, wrapped
from cohortbench.report.figures.planes import SHADES, Planes
from cohortbench.report.figures.rows import Bars, ChartRow, Intervals
from cohortbench.report.figures.style import COLOURS
from tests.report.figures.samples import FOREIGN, LONG, elements, figures

BASELINE = 3.15  # of a text, below its middle
# Texts that leave their figure or run into each other, as the browser lays them out.
MISPLACED = """() => {
  const sheet = document.documentElement.getBoundingClientRect();
  const texts = [...document.querySelectorAll("text")].map((each) => [each, each.getBoundingClientRect()]);
  const outside = (a) =>
    Math.max(sheet.left - a.left, a.right - sheet.right, sheet.top - a.top, a.bottom - sheet.bottom) > 1;
  const cross = (a, b) =>
    a !== b && Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 2;
  return texts
    .filter(([, a]) => outside(a) || texts.some(([, b]) => cross(a, b)))
    .map(([each]) => each.textContent);
}"""


def drawn(chart):
    return Figure("a", "", "", chart)


def label_at(figure, text):
    [label] = [each for each in elements(figure, "text") if each.text == text]
    return float(label.get("x")), float(label.get("y")) - BASELINE


def corners(figure, style):
    """The points of the first path with this in its style."""
    path = next(each for each in elements(figure, "path") if style.lower() in each.get("style", ""))
    return np.array(re.findall(r"-?[\d.]+", path.get("d")), dtype=float).reshape(-1, 2)


def test_a_point_lies_at_the_ticks_of_its_values():
    series = Series("", [20, np.nan], [0.4, 0.9], marker="o")
    figure = drawn(Curves(ChartAxis("x", 1, 200, log=True), ChartAxis("y", percent=True), [series]))
    [point] = elements(figure, "use")
    assert float(point.get("x")) == pytest.approx(label_at(figure, "20")[0])
    assert float(point.get("y")) == pytest.approx(label_at(figure, "40%")[1])
    assert label_at(figure, "20")[0] - label_at(figure, "2")[0] == pytest.approx(
        label_at(figure, "100")[0] - label_at(figure, "10")[0]
    )


def test_only_a_series_that_leaves_the_axes_is_clipped():
    series = [Series("", [0, 1], [1, 1], COLOURS[0]), Series("", [0, 1], [0, 5], COLOURS[1])]
    paths = elements(drawn(Curves(ChartAxis(""), ChartAxis(""), series)), "path")
    [clipped] = [each for each in paths if each.get("clip-path")]
    assert COLOURS[1].lower() in clipped.get("style")


def test_an_interval_without_ends_stops_at_the_axis():
    figure = drawn(Intervals(ChartAxis("x", -0.1, 0.1), [ChartRow("a", 0.05, "", (-np.inf, np.inf))]))
    ends = [label_at(figure, text)[0] for text in ("−0.10", "0.10")]
    assert corners(figure, f"stroke: {COLOURS[0]}")[:, 0] == pytest.approx(ends)


def test_a_bar_runs_from_zero_to_its_value_beside_its_label():
    rows = [ChartRow(LONG, 2), ChartRow("b", -1, colour=COLOURS[1])]
    figure = drawn(Bars(ChartAxis("x", -2, 2), rows))
    x, y = corners(figure, f"stroke: {COLOURS[1]}").T
    assert x == pytest.approx([label_at(figure, text)[0] for text in ("0", "−1")])
    assert y == pytest.approx(label_at(figure, "b")[1])


def test_a_heat_map_shades_the_box_of_its_row_and_column():
    texts, darkness = [["", "best"], ["", ""]], np.array([[0, 1], [0, np.nan]])
    figure = drawn(HeatMap(["a", "b"], ["c", "d"], texts, darkness))
    middle = corners(figure, "fill: #08467d")[:4].mean(axis=0)
    assert middle == pytest.approx(label_at(figure, "best"))
    assert middle == pytest.approx((label_at(figure, "d")[0], label_at(figure, "a")[1]))


def test_a_planes_first_row_is_its_lowest():
    axes = ChartAxis("", 0, 4), ChartAxis("", 10, 14)
    figure = drawn(Planes([("", np.array([[0.1, 0.9], [0.1, np.nan]]))], axes=axes))
    brightest = bytes(round(255 * each) for each in SHADES(1.0)[:3]).hex()
    middle = corners(figure, f"fill: #{brightest}")[:4].mean(axis=0)
    assert middle == pytest.approx((label_at(figure, "3")[0], label_at(figure, "11")[1]))


@given(st.lists(st.integers(-(10**6), 10**6).map(lambda count: count / 1000), min_size=1), st.booleans())
def test_a_scale_holds_its_values_between_a_few_distinct_ticks(values, whole):
    scale = ChartAxis.around("", values, whole)
    ticks = scale.ticks()
    assert scale.low - 1e-9 <= min(values) <= max(values) <= scale.high + 1e-9
    assert 2 <= len(set(ticks.values())) == len(ticks) <= 7
    read = [float(text.replace("−", "-").replace(",", "")) for text in ticks.values()]
    assert read == pytest.approx(list(ticks), abs=1e-9)


@given(st.text(st.characters(categories=("L", "N", "P", "S")) | st.just(" "), max_size=200))
def test_wrapping_keeps_every_letter_within_the_width(text):
    lines = wrapped(text, 60)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert widest(lines) <= 60


def test_a_methods_options_go_below_its_name():
    assert wrapped("random_forest(trees=50)", 80) == ["random_forest", "(trees=50)"]


@settings(deadline=None, max_examples=30)
@given(st.text(max_size=200))
def test_any_label_leaves_a_heat_map_well_formed(label):
    chart = HeatMap([label], [label, "b"], [["0.7", "failed"]], np.array([[0.4, np.nan]]))
    assert {"0.7", "failed"} <= {each.text for each in elements(Figure(label, label, "", chart), "text")}


@pytest.mark.parametrize("label", ["$x^2$", r"$\oops$", "_hidden", "<b>&amp;", '<g id="a">'])
def test_users_text_stays_text(label):
    for figure in figures(label):
        assert label in {each.text for each in elements(figure, "text")}, figure.name


@pytest.mark.parametrize("label", ["age", LONG, FOREIGN], ids=["short", "long", "foreign"])
def test_labels_are_whole_and_clear_of_the_edge_and_of_each_other(label, visit, tmp_path):
    for figure in figures(label):
        written = "".join(each.text for each in elements(figure, "text"))
        assert label.replace(" ", "") in written.replace(" ", ""), figure.name
        (path := tmp_path / f"{figure.name}.svg").write_bytes(figure.saved("svg"))
        assert visit(path).evaluate(MISPLACED) == [], figure.name

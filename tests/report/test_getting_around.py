"""Folds, links, history, print and widths, in headless Chromium."""

from dataclasses import replace

import pytest

from cohortbench.report.index import write_index
from cohortbench.report.study import study_files
from tests.report.browsing import ROWS, column, open_all, open_leaderboard, sort_by

PHONE = {"width": 390, "height": 844}
# Whatever lies beyond the screen or its frame, and any number that is broken across lines.
CUT = """() => {
  const found = [];
  for (const each of document.querySelectorAll("td, th, svg, .alert, dd")) {
    if (!each.checkVisibility()) continue;
    const frame = (each.closest(".frame") ?? document.documentElement).getBoundingClientRect();
    const box = each.getBoundingClientRect();
    const beyond = box.right > Math.min(frame.right, innerWidth) + 1 || box.left < frame.left - 1;
    if (beyond) found.push(each.textContent);
    if (!each.matches("td.number") || !each.firstChild) continue;
    for (const number of each.textContent.matchAll(/[−+]?\\d[\\d.,]*/g)) {
      const range = new Range();
      range.setStart(each.firstChild, number.index);
      range.setEnd(each.firstChild, number.index + number[0].length);
      const [first, ...more] = range.getClientRects();
      if (more.length || first.right > box.right + 1) found.push(number[0]);
    }
  }
  return found;
}"""


@pytest.fixture
def index(reports):
    return write_index(reports["main"].plan.results, [])[0]


def filter_and_sort(page):
    page.select_option("select[name=classifier]", "gaussian_nb")
    page.fill("input[name=search]", "oversample")
    sort_by(page, "Sensitivity")


def seen(page):
    menu, words = (page.input_value(f"[name={name}]") for name in ("classifier", "search"))
    return menu, words, page.locator(ROWS).all_text_contents()


def test_the_answer_comes_first_and_the_evidence_is_folded(reports, visit):
    page = visit(reports["main"].folder / "report.html", viewport=PHONE)
    assert page.locator(".headline").bounding_box()["y"] < PHONE["height"] / 2
    assert page.locator("table:visible").count() == 0
    assert page.evaluate("document.body.scrollHeight") < 6 * PHONE["height"]
    page.get_by_role("heading", name="How good is the recommended model?").click()
    assert page.get_by_text("The model's performance").is_visible()


def test_the_top_and_the_index_are_in_reach_from_the_end_of_the_page(reports, visit, index):
    page = open_all(visit(reports["many #1"].folder / "report.html", viewport=PHONE))
    page.locator("footer").scroll_into_view_if_needed()
    top, studies = (page.get_by_role("link", name=name, exact=True) for name in ("Top", "All studies"))
    assert all(0 <= each.bounding_box()["y"] < PHONE["height"] for each in (top, studies))
    top.click()
    assert page.evaluate("scrollY") == 0
    studies.click()
    assert page.url == index.as_uri()


def test_back_and_forward_keep_the_menus_and_the_rows_together(reports, visit):
    page = open_leaderboard(visit(reports["main"].folder / "report.html"))
    unfiltered = seen(page)
    page.get_by_role("link", name="Methods").click()
    filter_and_sort(page)
    filtered = seen(page)
    assert filtered[:2] == ("gaussian_nb", "oversample") and len(filtered[2]) == 3
    page.go_back()
    assert seen(page) == unfiltered
    page.go_forward()
    assert seen(page) == filtered


def test_a_filter_outlives_a_visit_to_another_page_and_a_reload(reports, visit, index):
    page = open_leaderboard(visit(reports["main"].folder / "report.html"))
    filter_and_sort(page)
    filtered = seen(page)
    page.get_by_role("link", name="All studies").click()
    page.wait_for_url(index.as_uri())
    page.go_back()
    assert page.is_visible("#board") and seen(page) == filtered
    page.reload()
    assert seen(page) == filtered


def test_filters_can_be_cleared(reports, visit):
    page = open_leaderboard(visit(reports["main"].folder / "report.html"))
    assert page.is_disabled(".clear")
    filter_and_sort(page)
    page.get_by_role("button", name="Clear filters").click()
    assert (*seen(page)[:2], page.inner_text("output")) == ("all", "", "1 to 25 of 36")


def test_a_filtered_leaderboard_is_printed_as_it_is_shown(reports, visit):
    page = open_leaderboard(visit(reports["main"].folder / "report.html"))
    filter_and_sort(page)
    shown = column(page, "Sensitivity")
    page.evaluate("""addEventListener("beforeprint", () => {
      window.foldedOnPaper = document.querySelectorAll("details:not([open])").length;
    })""")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("foldedOnPaper") == 0
    assert page.locator("details[open]").count() == 1
    page.emulate_media(media="print")
    assert page.locator("#leaderboard tbody tr:visible").count() == len(shown) == 3
    assert column(page, "Sensitivity") == shown
    said = "Classifier: gaussian_nb. Search: oversample. Sorted by Sensitivity, descending."
    assert page.is_visible(".setting") and page.inner_text(".setting") == said


def test_a_warning_opens_by_touch_and_by_keyboard(reports, visit, tmp_path):
    results = reports["naive"].results
    [comparison] = results.comparisons
    first, *others = comparison.cells
    warned = replace(first, record=replace(first.record, warnings=["Raise `c`, <b>please</b>."]))
    results = replace(results, comparisons=(replace(comparison, cells=(warned, *others)),))
    (path := tmp_path / "report.html").write_text(study_files(results, {})["report.html"])
    page = open_leaderboard(visit(path, viewport=PHONE, has_touch=True))
    button, text = page.get_by_role("button", name="warning"), page.locator("tr.warning")
    assert text.is_hidden()
    button.tap()
    assert text.inner_text() == "Raise c, <b>please</b>." and text.is_visible()
    button.press("Enter")
    assert text.is_hidden()


@pytest.mark.parametrize("width", [390, 1920])
@pytest.mark.parametrize("name", ["main", "many #1", "wards", "paper"])
def test_no_number_or_caution_is_cut(reports, visit, name, width):
    page = open_all(visit(reports[name].folder / "report.html", viewport={"width": width, "height": 900}))
    assert page.locator("td.number:visible").count() > 50
    assert page.evaluate(CUT) == []


def test_a_row_too_wide_for_a_phone_gives_each_number_its_heading(reports, visit):
    page = open_leaderboard(visit(reports["main"].folder / "report.html"))
    assert page.locator("#board .stacked").count() == 0
    costs = column(page, "Cost at 10:1")
    page.set_viewport_size(PHONE)
    page.locator("#board .stacked").wait_for()
    assert page.locator('#board td[data-heading="Cost at 10:1"]').all_inner_texts() == costs

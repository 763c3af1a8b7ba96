"""The page in headless Chromium."""

from dataclasses import replace

from cohortbench.analysis.verdict import verdict
from cohortbench.report.index import write_index
from cohortbench.report.page.layout import MOST_ROWS
from cohortbench.report.study import study_files
from tests.report.browsing import ROWS, column, open_all, open_leaderboard, sort_by


def test_the_first_screen_has_the_model_and_the_search_follows(reports, visit):
    report = reports["main"]
    page = visit(report.folder / "report.html", viewport={"width": 1366, "height": 900})
    winner = report.summary["registry"]["winner"]
    first, search = page.locator(".answers").all()
    assert f"{report.summary['registry']['model']['auc']:.2f} (95% interval" in page.inner_text(".headline")
    assert f"naive figure is {winner['auc_naive']:.2f}" in search.inner_text()
    assert search.locator("dd").count() == 5
    last = first.locator("dd").last.bounding_box()
    assert last["y"] + last["height"] < 900


def test_users_text_appears_unchanged_and_makes_no_element(reports, visit, hostile_names):
    page = visit(reports["main"].folder / "report.html")
    texts = set(page.locator("td, svg text").all_text_contents())
    assert texts >= {*hostile_names, "<b>north</b>", "_score $1$ <b>", "patient_id"}
    assert page.locator("script").count() == 2
    assert page.locator("td b, svg b").count() == 0


def test_no_id_is_on_the_page_twice(reports, visit):
    page = visit(reports["many #1"].folder / "report.html")
    ids = page.locator("[id]").evaluate_all("all => all.map((each) => each.id)")
    assert len(set(ids)) == len(ids)


def test_the_leaderboard_sorts_and_filters(reports, visit):
    page = open_leaderboard(visit(reports["main"].folder / "report.html"))
    assert page.locator(f"{ROWS}.won").count() == 1
    for name, highest_first in (("Sensitivity", True), ("Sensitivity", False), ("Cost at 10:1", False)):
        sort_by(page, name)
        scores = [float(text) for text in column(page, name)]
        assert len(scores) == 25
        assert scores == sorted(scores, reverse=highest_first)
    page.click(".next")
    assert page.inner_text("output") == "26 to 36 of 36"
    assert "skipped: " in page.locator(ROWS).last.inner_text()
    page.select_option("select[name=classifier]", "gaussian_nb")
    page.fill("input[name=search]", "CHI2 oversample")
    assert sorted(column(page, "Selector")) == ["chi2(k=2)", "chi2(k=4)"]
    assert set(column(page, "Classifier")) == {"gaussian_nb"}
    page.fill("input[name=search]", "nothing like it")
    assert page.inner_text("output") == "No cell matches."


def test_reruns_are_labelled_and_never_outrank_leak_free_ones(reports, visit):
    page = open_leaderboard(visit(reports["paper"].folder / "report.html"))
    sort_by(page, "AUC")
    labels = column(page, "Protocol")
    while page.is_enabled(".next"):
        page.click(".next")
        labels += column(page, "Protocol")
    assert len(labels) == len(reports["paper"].study.cells)
    assert labels == sorted(labels, key=lambda label: label.startswith("rerun"))
    assert (labels[0], labels[-1][:5]) == ("leak-free", "rerun")
    assert page.locator("tr.won").count() == 0


def test_ten_thousand_cells_keep_only_a_page_of_rows_in_the_document(reports, visit, tmp_path, monkeypatch):
    results = reports["naive"].results
    [comparison] = results.comparisons
    scored = comparison.cells[0]

    def variant(at):
        classifier = replace(scored.cell.classifier, given=(("c", at // 100),))
        selector = replace(scored.cell.selector, given=(("k", at % 100),))
        record = replace(scored.record, metrics=scored.record.metrics | {"f1": at / 10_000})
        return replace(
            scored, cell=replace(scored.cell, selector=selector, classifier=classifier), record=record
        )

    # The verdict of the real cells, as reading 10,000 copies of their predictions would test nothing here.
    monkeypatch.setattr("cohortbench.report.contents.verdict", lambda _, study: verdict(comparison, study))
    many = replace(results, comparisons=(replace(comparison, cells=tuple(map(variant, range(10_000)))),))
    (path := tmp_path / "report.html").write_text(study_files(many, {})["report.html"])
    page = open_leaderboard(visit(path))
    sort_by(page, "F1")
    assert page.inner_text("output") == "1 to 25 of 10,000"
    assert (column(page, "Selector")[0][:10], column(page, "Classifier")[0]) == (
        "none(k=99)",
        "logistic(c=99)",
    )
    page.select_option("select[name=selector]", "none(k=7)")
    assert page.inner_text("output") == "1 to 25 of 100"
    assert page.locator("tr").count() < MOST_ROWS
    assert path.stat().st_size < 1_500_000


def test_without_a_script_the_top_rows_stand_in(reports, visit):
    page = visit(reports["main"].folder / "report.html", java_script_enabled=False)
    page.get_by_role("heading", name="Leaderboard").click()
    assert page.is_visible("#top-rows")
    assert page.is_hidden("#board")
    assert page.locator("#top-rows tbody tr").count() == 10


def test_no_page_is_wider_than_a_phone_or_a_sheet_of_paper(reports, visit):
    page = visit(write_index(reports["main"].plan.results, [])[0])
    for report in (reports[name] for name in ("main", "many #1", "wards", "paper")):
        page.goto((report.folder / "report.html").as_uri())
        page.emulate_media(media="screen")
        open_all(page).set_viewport_size({"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, report.name
        page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= 688, report.name


def test_a_table_fits_the_sheet_in_a_far_wider_font(reports, visit):
    for name in ("main", "wards", "paper"):
        page = visit(reports[name].folder / "report.html", viewport={"width": 688, "height": 1000})
        page.emulate_media(media="print")
        page.evaluate("document.body.style.cssText = 'font-family: monospace; letter-spacing: 0.3em'")
        assert page.evaluate("document.documentElement.scrollWidth") <= 688, name


def test_the_index_leads_to_a_study_with_an_odd_name(reports, visit):
    page = visit(write_index(reports["main"].plan.results, [])[0])
    assert "côté <a>" in page.locator("dt").all_inner_texts()
    page.get_by_role("link", name="many #1").click()
    assert page.inner_text("h1") == "many #1"

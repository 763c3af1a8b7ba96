"""Taking files from the page, in headless Chromium."""

import shutil
from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image

from cohortbench.report.page import downloads
from cohortbench.report.study import study_files
from tests.report.browsing import open_all


def taken(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_every_table_and_figure_has_its_download_beside_it(reports, visit):
    for report in (reports["main"], reports["many #1"], reports["paper"]):
        page = visit(report.folder / "report.html")
        assert page.locator("figure:not(#top-rows figure):not(:has(a[download]))").count() == 0
        offered = page.locator("a[download]").evaluate_all("all => all.map((a) => a.getAttribute('href'))")
        files = {path.relative_to(report.folder).as_posix() for path in report.folder.glob("[tf]*/*")}
        # One cohort needs no overview, and a study without problems no table of them.
        unshown = {path for path in files if path.startswith(("tables/winners.", "tables/problems."))}
        assert files - unshown <= set(offered) - {"scores.csv"} <= files


def test_a_page_that_was_mailed_alone_gives_the_same_tables_and_scores(reports, visit, tmp_path):
    folder = reports["main"].folder
    page = open_all(visit(tmp_path / shutil.copy(folder / "report.html", tmp_path)))
    for path in ("scores.csv", *(f"tables/registry-cohort.{ending}" for ending in ("csv", "md", "tex"))):
        file = folder / path
        assert taken(page, page.locator(f'a[href="{path}"]').first) == (file.name, file.read_bytes())


def test_a_page_that_was_mailed_alone_gives_its_figures(reports, visit, tmp_path):
    folder = reports["main"].folder
    page = open_all(visit(tmp_path / shutil.copy(folder / "report.html", tmp_path)))
    figure = page.locator('figure:has(a[href="figures/registry-roc.svg"])')
    name, svg = taken(page, figure.get_by_role("link", name="SVG"))
    ours, saved = ElementTree.fromstring(svg), ElementTree.parse(folder / "figures" / name).getroot()
    assert [(each.tag, each.text) for each in ours.iter()] == [(each.tag, each.text) for each in saved.iter()]
    name, png = taken(page, figure.get_by_role("button", name="PNG"))
    picture = Image.open(BytesIO(png))
    assert name == "registry-roc.png"
    assert abs(picture.width - float(saved.get("width").removesuffix("pt")) / 72 * 300) < 4
    assert picture.convert("L").getextrema() == (pytest.approx(0, abs=60), 255)


def test_a_file_too_large_to_carry_comes_from_the_studys_folder(reports, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_CARRIED", 0)
    (tmp_path / "report.html").write_text(study_files(reports["naive"].results, {})["report.html"])
    (tmp_path / "scores.csv").write_text("from,the\nfolder,itself\n")
    page = visit(tmp_path / "report.html")
    assert taken(page, page.get_by_role("link", name="scores.csv"))[1] == b"from,the\nfolder,itself\n"

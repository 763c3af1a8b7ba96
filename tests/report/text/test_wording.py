"""The page calls things by their true names, in words."""

import re
from dataclasses import replace

import pytest

from cohortbench.analysis.inference import Interval
from cohortbench.analysis.verdict import verdict
from cohortbench.config.catalogue import catalogue
from cohortbench.config.datasets import Dataset
from cohortbench.plan.sources import resolve
from cohortbench.report.codebook import codebook, with_words
from cohortbench.report.index import write_index
from cohortbench.report.study import study_files
from cohortbench.report.tables.overview import overview_table
from cohortbench.report.tables.verdict import VerdictTables
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.sentences import search_brief
from tests.report.browsing import open_all
from tests.runs import study_results


@pytest.fixture(scope="module")
def external(tmp_path_factory):
    grid = {"selectors": ["none", {"chi2": {"k": 4}}, {"pca": {"k": 2}}], "classifiers": ["gaussian_nb"]}
    by = {"external": "va", "folds": 2}
    return study_results(tmp_path_factory.mktemp("external"), datasets="cleveland", validation=by, **grid)[1]


def test_no_page_shows_a_backtick_a_plural_of_one_or_as_published(reports, visit):
    pages = [
        open_all(visit(reports[name].folder / "report.html")) for name in ("main", "wards", "naive", "paper")
    ]
    for page in (*pages, visit(write_index(reports["main"].plan.results, [])[0])):
        slips = r"`|as.published|(?<![\w.,:=−<])1 (?:event|row|patient|split|cell|repeat|seed|pair)s\b"
        assert re.findall(slips, page.inner_text("body"), re.IGNORECASE) == []
    assert "Accuracy %, rerun" in pages[-1].inner_text("body")


def test_the_index_counts_one_event_in_the_singular(reports, monkeypatch):
    entry = {"rows": 1200, "events": 1, "headline": ["Set `nested: true`."]}
    monkeypatch.setattr("cohortbench.report.index._summary", lambda _: {"mine": entry})
    html = write_index(reports["main"].plan.results, [])[0].read_text()
    assert "1,200 rows, 1 event." in html and "<code>nested: true</code>" in html


@pytest.mark.parametrize(
    ("low", "text"), [(0.001, "+0.020 (+0.001 to +0.040)"), (-0.00003, "+0.02000 (−0.00003 to +0.04000)")]
)
def test_an_interval_has_enough_decimals_to_show_its_side_of_zero(low, text):
    assert interval_text(Interval(0.02, low, 0.04), signed=True) == text


def test_an_external_auc_is_called_neither_nested_nor_naive(external):
    [comparison] = external.comparisons
    found = verdict(comparison, external.study)
    tables = VerdictTables(found).winner(found.winner), overview_table({"a": comparison}, {"a": found})
    said = search_brief(found).answers[0].text
    assert f"Its AUC in the patients set aside is {interval_text(found.winner.auc)}." in said
    assert not re.search("nested|naive(?! Bayes)", f"{said} {tables}", re.IGNORECASE)
    peeked = replace(found, winner=replace(found.winner, auc=None, score=None, by_split=()))
    assert "naive" in search_brief(peeked).answers[0].text


def test_components_are_not_said_to_drop_every_predictor(external):
    found = verdict(external.comparisons[0], external.study)
    table = VerdictTables(found).kept(found.selection)
    assert "chi2(k=4)" in table.columns and "pca(k=2)" not in table.columns
    assert "components" in table.notes[0]
    only = replace(found.selection, effects=found.selection.effects[2:], winner=None)
    assert VerdictTables(found).kept(only).rows == []


def test_a_catalogue_cohorts_codes_are_put_into_words(external):
    files = study_files(external, {})
    assert "The event was heart disease (num = 1, 2, 3 or 4)." in files["report.html"]
    assert "Chest pain (cp),typical angina (1)," in files["tables/cleveland-cohort.csv"]
    assert "no heart disease (0),no event," in files["tables/cleveland-outcome.csv"]
    assert with_words(external).comparisons[0].cohort.names == external.comparisons[0].cohort.names


def test_every_catalogue_event_has_words_until_the_user_changes_its_meaning(tmp_path):
    assert all(codebook(resolve(name, {}, tmp_path)).event for name in catalogue())
    changed = Dataset(cohort="hepatitis", positive=2, recode={"sex": {1: 2, 2: 1}})
    book = codebook(resolve("mine", {"mine": changed}, tmp_path))
    assert (book.event, book.levels) == ("", {})

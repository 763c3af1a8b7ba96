import re
import subprocess
import sys
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest

from cohortbench.digests import file_digest
from cohortbench.report.exhibits import file_stem
from cohortbench.report.index import verdict_lines, write_index
from cohortbench.report.scores import scores_table
from cohortbench.report.summary import dataset_summary
from cohortbench.store.studies import StudyFolder
from tests.runs import study_results


def test_the_summary_names_the_best_cell_by_its_file(reports, hostile_names):
    report = reports["main"]
    table = scores_table(report.study)
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    assert list(report.summary) == ["registry"]
    entry = report.summary["registry"]
    winner = entry["winner"]
    assert (entry["rows"], entry["features"]) == (360, [*hostile_names, "ward"])
    [row] = [row for row in rows if row["file"] == winner["cell"]]
    assert winner["auc_naive"] == pytest.approx(row["auc"]) == max(row["auc"] or 0 for row in rows)
    assert all(winner[axis] == row[axis] for axis in ("selector", "classifier", "resampling"))
    assert 0.5 < winner["auc_interval"][0] < winner["auc"] < winner["auc_interval"][1]


def test_a_datasets_size_leaves_out_its_external_cohorts(tmp_path):
    _, results = study_results(tmp_path, datasets="cleveland", validation={"external": "va"})
    entry = dataset_summary(results.comparisons[0], results.study.settings, None, None, None)
    assert (entry["rows"], entry["events"], entry["external_rows"]) == (303, 139, 200)


def test_without_nesting_the_naive_score_is_never_passed_off_as_honest(reports):
    entry = reports["naive"].summary["registry"]
    assert entry["winner"]["auc"] is entry["winner"]["auc_interval"] is None
    assert entry["winner"]["auc_naive"] > 0.7
    assert "should not be quoted" in entry["verdict"][0]
    assert entry["model"]["name"] == "additive"  # nothing chose it, so its estimate is honest


def test_a_small_cohort_of_noise_gets_both_warnings(reports):
    report = reports["many #1"]
    said = "\n".join(verdict_lines(StudyFolder(report.folder)))
    assert said.startswith("noise: Nothing was shown to beat chance")
    assert said.count("Too few patients for a stable model") == 1
    assert [row["Caution"] for row in report.table("winners")] == [
        "too few patients; not shown to beat chance",
        "too few patients",
        "too few patients",
    ]


def test_every_cell_is_costed_at_every_ratio_beside_treating_everyone_and_no_one(reports):
    report = reports["main"]
    everyone, no_one, *rows = report.table("registry-cost")
    events = report.summary["registry"]["events"]
    assert [float(everyone[f"Cost at {ratio}:1"]) for ratio in (2, 10)] == [360 - events] * 2
    assert [float(no_one[f"Cost at {ratio}:1"]) for ratio in (2, 10)] == [2 * events, 10 * events]
    for row, scored in zip(rows, report.results.comparisons[0].cells, strict=True):
        if not scored.ok:
            assert row["Cost at 10:1"] == ""
            continue
        predictions = scored.predictions()
        y, called = (
            report.results.comparisons[0].cohort.y[predictions.rows],
            predictions.scores > scored.record.cut,
        )
        assert float(row["Cost at 10:1"]) == (10 * (y * ~called).sum() + ((1 - y) * called).sum()) / 2


def test_the_grid_tables_hold_each_cells_own_score(reports):
    report = reports["main"]
    cells = report.results.comparisons[0].cells
    rows = {
        (row["Resampling"], row["Selector"]): row for row in report.table("registry-selector-by-classifier")
    }
    for each in cells:
        selector, classifier, resampling = (choice.label for choice in each.cell.choices)
        assert rows[resampling, selector][classifier] == str(each.record.metrics.get("auc", ""))
    none, oversample = report.table("registry-resampling")[:2]
    aucs = [each.record.metrics["auc"] for each in cells if each.cell.resampling.name == "oversample"]
    assert float(oversample["AUC"]) == pytest.approx(np.mean(aucs))
    assert float(oversample["Change in AUC"]) == pytest.approx(np.mean(aucs) - float(none["AUC"]))


def test_every_table_has_three_formats_and_every_figure_is_well_formed(reports):
    for report in reports.values():
        tables = list(report.folder.glob("tables/*"))
        assert len(tables) == 3 * len({path.stem for path in tables})
        assert set(report.files) == {
            path
            for path in report.folder.rglob("*.*")
            if not {".cohortbench", "scores.csv"} & set(path.parts)
        }
        for path in report.folder.glob("figures/*"):
            assert ElementTree.parse(path).getroot().tag.endswith("svg")
            assert not re.search(r"\b(nan|inf)\b", path.read_text())
    drawn = {path.stem.removeprefix("registry-") for path in reports["main"].folder.glob("figures/*")}
    assert drawn >= {"roc", "precision-recall", "calibration", "decision", "cost", "selector-by-classifier"}


def test_odd_dataset_names_get_distinct_plain_file_names(reports):
    names = [path.name for path in reports["many #1"].folder.glob("tables/*cohort*.csv")]
    assert len(names) == 3
    assert all(re.fullmatch(r"[\w-]+\.csv", name, re.ASCII) for name in names)


def test_users_text_stays_text_in_tables_and_figures(reports, hostile_names):
    folder = reports["main"].folder
    assert "'=1+1" in [row["Predictor"] for row in reports["main"].table("registry-cohort")]
    assert r"\%\_\&" in (folder / "tables/registry-cohort.tex").read_text()
    assert r"a\|b" in (folder / "tables/registry-cohort.md").read_text()
    assert "_score $1$ <b>" in ElementTree.parse(folder / "figures/registry-roc.svg").getroot().itertext()


def test_no_file_gives_a_small_count_or_an_extreme_value(reports):
    report = reports["main"]
    assert not any(
        re.search(r"(?<![\w.+/])98[78]\b", path.read_text()) for path in report.folder.glob("tables/*")
    )
    rows = [
        *(
            (row["Level"], *(row[key] for key in ("Rows", "Rows note", "Events", "Events note")))
            for row in report.table("registry-model-subgroups")
        ),
        *(
            (row["Tested on"], row["Rows"], row["Events"])
            for row in reports["wards"].table("*-model-test-sets*")
        ),
        *((row["Value"], *list(row.values())[2:]) for row in report.table("registry-cohort")),
    ]
    rare = [counts for level, *counts in rows if level == "(other)"]
    assert len(rare) == 2 and "<b>north</b> and smaller" in [level for level, *_ in rows]
    assert all({*counts} - {""} in ({"<5"}, {"masked"}, {"<5", "masked"}) for counts in rare)


def test_the_methods_paragraph_says_what_was_run(reports):
    report = reports["main"]
    [paragraph] = map(unescape, re.findall(r'<p class="methods">(.*?)</p>', report.html))
    for fact in (
        file_digest(report.plan.base / "signal.csv")[:12],
        "2 repeats of stratified 3-fold cross-validation, with seed 41",
        f"NumPy {np.__version__}",
        "36 pipelines",
        "6 did not apply",
        "nested selection",
    ):
        assert fact in paragraph
    assert "nested selection" not in reports["naive"].html.split('class="methods"')[1]


def test_a_study_whose_every_cell_failed_still_gets_its_page(reports):
    report = reports["broken"]
    assert report.summary["noise"]["winner"] is None
    assert "There is no winner." in report.html
    [problem] = report.table("problems")
    assert problem["Status"] == "failed"
    assert "<i>out of tune</i>" in problem["Reason"]
    assert "<i>" not in report.html


def test_five_thousand_columns_are_whole_in_the_files_and_cut_short_on_the_page(reports):
    report = reports["wide"]
    assert len(report.summary["wide"]["features"]) == len(report.table("wide-kept")) == 5000
    assert "The first 300 of 5,000 predictors are shown." in report.html
    assert report.html.count("<tr") < 1200 and len(report.html) < 450_000


def test_a_design_leads_with_its_paper_and_names_no_winner(reports):
    report = reports["paper"]
    assert report.summary["noise"]["winner"] is None
    assert report.summary["noise"]["stand_in"]
    opening = unescape(report.html[: report.html.index('id="cohort-1"')])
    design = report.study.design
    assert all(
        text in opening for text in (design.title, design.citation, *design.choices, "Stand-in", "Quick")
    )
    assert "<table>" in opening
    for part in report.study.parts:
        path = report.folder / "tables" / f"{file_stem(f'noise-{part.name}-resampling')}.md"
        assert f"noise, {'rerun' if part.protocol.as_published else 'leak-free'}" in path.read_text()


@pytest.mark.parametrize("module", ["index", "scores", "tables.table"])
def test_the_end_of_a_run_imports_no_slow_library(module):
    code = f"import sys, cohortbench.report.{module}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "jinja2", "matplotlib"} & set(imported)


def test_the_change_in_brier_score_is_of_the_corrected_risks(reports):
    without, _, corrected = reports["main"].table("registry-resampling-calibration")
    change = float(corrected["Change in Brier"])
    assert change == pytest.approx(float(corrected["Brier score"]) - float(without["Brier score"]), abs=6e-4)


def test_the_index_gives_a_papers_result(reports):
    report = reports["paper"]
    result, stand_in = report.summary["noise"]["headline"]
    [leak_free] = [each for each in report.results.comparisons if each.part.name == "leak_free"]
    [majority] = [each for each in leak_free.cells if each.cell.classifier.name == "majority"]
    assert f"everyone scores {majority.record.metrics['accuracy']:.2%}" in result
    index = unescape(write_index(report.plan.results, [])[0].read_text())
    assert result in index and stand_in in index and result in unescape(report.html)

"""The methods paragraph is true to the run of its own cohort."""

import re
from dataclasses import replace
from html import unescape

import pytest

from cohortbench.analysis.answers import Unanswered
from cohortbench.analysis.verdict import verdict
from cohortbench.report.text.methods import methods_paragraph
from tests.papers.designs import run, smaller
from tests.runs import study_results, write_cohort


def paragraphs(report):
    return [unescape(each) for each in re.findall(r'<p class="methods">(.*?)</p>', report.html)]


def test_each_cohort_has_its_own_paragraph_of_plain_text(reports):
    noise, *others = paragraphs(reports["many #1"])
    assert len(others) == 2
    assert "44 patients" in noise and "360" not in noise and "côté" not in noise
    assert all("360 patients" in each for each in others)
    for each in (noise, *paragraphs(reports["paper"])):
        assert not re.search(r"[0-9a-f]{13}|`|\n", each)


def test_calibration_is_claimed_only_where_it_was_assessed(reports):
    report = reports["main"]
    comparisons = report.results.comparisons
    found = verdict(comparisons[0], report.study)
    without = replace(found, risks=Unanswered("None."), model=Unanswered("None."))
    assert "calibration (intercept, slope and curve)" in methods_paragraph(report.study, comparisons, found)
    assert "calibration" not in methods_paragraph(report.study, comparisons, without)


def test_excluded_rows_and_columns_are_told_and_no_imputation_is_claimed_without_blanks(tmp_path):
    write_cohort(path := tmp_path / "own.csv")
    path.write_text(path.read_text() + "1,2,3,1,2,3,\n")
    own = {"path": "own.csv", "outcome": "died", "drop": ["x5"], "labels": {"died": "death in hospital"}}
    _, results = study_results(tmp_path, {"own": own}, datasets="own", validation={"folds": 2, "repeats": 1})
    said = methods_paragraph(results.study, results.comparisons, None)
    assert "The event was death in hospital (died = 1)." in said
    assert "we excluded 1 row with no outcome." in said and "Not used as predictors: x5 (" in said
    assert "No predictor had missing values." in said and "copula" not in said


def test_a_design_has_one_paragraph_with_the_papers_names(reports):
    [said] = paragraphs(reports["paper"])
    assert "J48, boosted" in said and "adaboost(" not in said
    assert "scored on its own training rows" in said and "test rows included" in said


def test_thinning_is_told_as_it_ran_and_not_as_it_was_aimed(tmp_path):
    write_cohort(tmp_path / "own.csv", columns=3)

    def few(key, part):
        grid = part.grids[0].model_copy(update={"selectors": ["none"], "resampling": ["none"]})
        return smaller(key, part).model_copy(update={"grids": [grid]})

    results = run(
        tmp_path, "hamidi2018", few, {"own": {"path": "own.csv", "outcome": "died"}}, datasets="own"
    )
    said = methods_paragraph(results.study, results.comparisons, None)
    rows = results.comparisons[0].cells[0].record.folds[0].training_rows
    left = re.search(
        r"aiming at 1.4% of the training rows but keeping at least 9, which left ([\d.]+)%", said
    )
    assert float(left[1]) == pytest.approx(100 * 9 / rows, abs=0.05)

"""The designs on the papers' own patients, against reruns with WEKA and scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.references import checks
from cohortbench.analysis.papers.comparators import pairings
from cohortbench.analysis.papers.rerun import Result
from cohortbench.report.papers import desuky2016, khan2025
from cohortbench.report.papers.khan2025_cohort import cohort_tables
from tests.papers.designs import records, some_cells
from tests.runs import study_results
from tests.support import shared_file

RANKERS = ("none", "info_gain", "symmetrical_uncertainty", "relieff")


@pytest.fixture
def downloads(monkeypatch):
    monkeypatch.setenv("COHORTBENCH_DATA", str(shared_file("data")))


def test_desukys_tables_3_and_4_agree_with_weka(tmp_path, downloads):
    classifiers = ("naive_bayes", "c45", "adaboost(classifier=naive_bayes)", "majority")
    rerun = some_cells(tmp_path, "desuky2016", ["as_published"], RANKERS, classifiers, datasets="thoracic")
    found = checks("desuky2016", rerun)
    assert len(found) == 27
    assert [each for each in found if not each.met] == []
    assert desuky2016.lines(rerun)[-1].as_published.mean("accuracy") == pytest.approx(400 / 470)


def test_desukys_table_5_is_met_on_training_rows_and_not_on_held_out_ones(tmp_path, downloads):
    parts = ["training_rows", "leak_free"]
    rerun = some_cells(tmp_path, "desuky2016", parts, ["relieff"], ["svm_puk"], datasets="thoracic")
    trained, held_out = (rerun.find(part, "RF", "SVM") for part in parts)
    assert (trained.mean("tp"), trained.mean("fp")) == (36, 1)
    assert held_out.mean("sensitivity") == pytest.approx(0.063, abs=0.02)
    assert held_out.mean("specificity") == pytest.approx(0.992, abs=0.01)


def test_desukys_tables_say_when_columns_are_not_coded_as_in_the_paper(tmp_path, downloads):
    ordered = {"thoracic": {"ordinal": {"PRE6": ["PRZ0", "PRZ1", "PRZ2"]}}}
    methods = ["relieff"], ["svm_puk"]
    rerun = some_cells(tmp_path, "desuky2016", ["training_rows"], *methods, ordered, datasets="thoracic")
    assert all("reads PRE6 as ordered" in table.notes[0] for table in desuky2016.exhibits(rerun))


def test_umars_means_over_500_splits_agree_with_scikit_learn(tmp_path):
    methods = ["none", "chi2"], ["logistic", "majority"]
    found = checks(
        "umar2021", some_cells(tmp_path, "umar2021", ["as_published"], *methods, datasets="hepatitis")
    )
    assert [each.met for each in found] == [True] * 3
    assert [each.reaching for each in found] == pytest.approx(
        [each.reference_reaching for each in found], abs=0.3
    )


@pytest.fixture(scope="module")
def khan(tmp_path_factory):
    methods = ["none"], ["logistic", "gaussian_nb", "svm_rbf"]
    return some_cells(tmp_path_factory.mktemp("khan"), "khan2025", ["splits"], *methods, datasets="cleveland")


def test_khans_means_over_500_splits_agree_with_scikit_learn(khan):
    found = checks("khan2025", khan)
    assert [each.met for each in found] == [True] * 6
    shares = [(each.reaching, each.reference_reaching) for each in found if each.reaching is not None]
    assert np.abs(np.diff(shares)).max() <= 2


def test_khans_descriptive_tables_give_the_cohorts_own_figures(khan):
    statistics, _, observed, expected = cohort_tables(khan)
    age = [row["Mean"] for row in records(statistics) if row["Predictor"] == "age"]
    assert age == pytest.approx([54.36, 54.44], abs=0.005)
    assert [row[-1] for row in observed.rows] == [97, 206]
    assert expected.notes[0].startswith("Chi-square is 23.43 on 4 df")


def test_without_the_deep_extra_the_cnn_table_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr("cohortbench.methods.build.find_spec", lambda name: None)
    parts, cnn = ["cnn_splits", "cnn_leak_free"], ["cnn(layers=2)"]
    table = khan2025.cnn_table(some_cells(tmp_path, "khan2025", parts, ["none"], cnn, datasets="cleveland"))
    assert {row["Accuracy %"] for row in records(table)} == {"", "91.0"}
    assert any("optional extra 'deep'" in note for note in table.notes)


def test_timi_is_compared_on_the_gusto_patients_set_aside(tmp_path, downloads):
    validation = {"rows": {"column": "regl", "develop": 1}, "nested": False}
    [comparison] = study_results(tmp_path, datasets="gusto", validation=validation)[1].comparisons
    [timi], [scored] = comparison.cohort.scores, comparison.cells
    [contest] = pairings(Result(comparison, scored), timi)
    assert (contest.patients, contest.events) == (40_830 - 2_188, 2_851 - 135)
    given = scored.predictions()
    model, score = (
        roc_auc_score(comparison.cohort.y[given.rows], each)
        for each in (given.scores, timi.values[given.rows])
    )
    assert (contest.model.estimate, contest.score.estimate) == pytest.approx((model, score))
    assert contest.difference.estimate == pytest.approx(model - score)
    # Pairing makes the difference more precise than either AUC.
    assert 0 < contest.difference.high - contest.difference.low < contest.model.high - contest.model.low

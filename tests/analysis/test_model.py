"""The recommended model: the rule, its replay, and the file that `fit` saves."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import log_loss, precision_score, recall_score, roc_auc_score

from cohortbench.analysis.grounds import Replay
from cohortbench.analysis.verdict import verdict
from cohortbench.commands.saving import named_model, recommended_model
from cohortbench.errors import UserError
from cohortbench.outcomes import Outcome
from cohortbench.report.text.model import cautions
from tests.analysis.studies import TEST_SET, cohort, judged, labels, results_of

ONCE = {"folds": 4, "repeats": 1}


def with_outcome(made, log_odds):
    y = np.random.default_rng(5).random(len(made.y)) < 1 / (1 + np.exp(-log_odds))
    made.y[:] = y
    return made


def waves(rows, **fields):
    """Risk rises and falls in diagonal waves, which a radial kernel finds best."""
    made = cohort(rows, **fields)
    return with_outcome(made, 5 * np.sin(2.5 * (made.x[:, 0] + made.x[:, 1])))


def test_on_a_straight_truth_the_rule_rarely_leaves_the_additive_model(tmp_path):
    grid = {"classifiers": ["logistic", "knn"], "validation": ONCE}
    models = [judged(tmp_path / str(seed), cohort(400, seed=seed), **grid)[1].model for seed in range(6)]
    assert sum(pick.splits for each in models for pick in each.picks if pick.cell.name == "additive") >= 21
    assert sum(each.name == "additive" for each in models) >= 5
    assert models[0].finish.cut == approx(cohort(400).y.mean())


def test_a_strong_interaction_goes_to_the_blend_in_every_split(tmp_path):
    made = cohort(500)
    model = judged(tmp_path, with_outcome(made, 2 * made.x[:, 0] * made.x[:, 1]), validation=ONCE)[1].model
    assert [(pick.cell.name, pick.splits) for pick in model.picks] == [("blend", 4)] and model.name == "blend"


@pytest.mark.parametrize(
    ("make", "study", "name"),
    [
        (cohort, {"cut_off": {"sensitivity": 0.9}}, "additive"),
        (waves, {"classifiers": [{"svm_rbf": {"c": 10, "gamma": 1}}], "cut_off": {"ratio": 3}}, None),
    ],
)
def test_what_is_said_of_a_test_set_is_what_the_saved_file_gives_it(tmp_path, make, study, name):
    made = make(900, columns=2, partition=labels(develop=500, test=400))
    made.x[::40, 1] = np.nan
    results = results_of(tmp_path, made, validation=TEST_SET | ONCE, **study)
    saved = recommended_model(results.comparisons[0], results.study)
    said, y, (risks, flagged) = saved.about.validation, made.y[500:], saved.model.predict(made.x[500:])
    assert said["name"] == (name or "svm_rbf(c=10, gamma=1)") and saved.about.rows == 500
    assert [
        said[key] for key in ("auc", "log_loss", "expected", "observed", "sensitivity", "ppv", "cut_off")
    ] == approx(
        [
            roc_auc_score(y, risks),
            log_loss(y, risks),
            risks.mean(),
            y.mean(),
            recall_score(y, flagged),
            precision_score(y, flagged),
            saved.about.threshold,
        ]
    )
    assert said["sensitivity"] == approx(0.9, abs=0.07) if name else said["cut_off"] == 0.25


def test_a_splits_test_rows_have_no_say_in_its_model_recalibration_or_cut_off(tmp_path):
    made = cohort(300, partition=labels(a=100, b=100, c=100))
    flipped = replace(made, outcome=Outcome(np.concatenate([1 - made.y[:100], made.y[100:]])))
    study = {
        "classifiers": ["knn"],
        "validation": {"site": "set", "folds": 3},
        "cut_off": {"sensitivity": 0.8},
    }
    finishes = []
    for name, each in (("first", made), ("second", flipped)):
        results = results_of(tmp_path / name, each, **study)
        [comparison] = results.comparisons
        finish = next(Replay(comparison).trainings()).finish(
            comparison.cells[0], results.study.settings.cutting
        )
        finishes.append((finish.cut, finish.recalibration.state()))
    assert finishes[0] == finishes[1]


@pytest.mark.parametrize(
    "classifier", ["cart", "knn", "random_forest", "gaussian_nb", {"c45": {"calibrate": "isotonic"}}]
)
def test_no_named_cell_passes_votes_off_as_risks(tmp_path, classifier):
    made, new = cohort(500), cohort(5000, seed=1)
    study = results_of(
        tmp_path, made, classifiers=[classifier], validation={"folds": 2, "nested": False}
    ).study
    risks = named_model(study.cells[0], made, study).model.predict(new.x)[0]
    assert risks.min() > 0 and risks.max() < 1
    assert log_loss(new.y, risks) < log_loss(new.y, np.full(5000, new.y.mean()))


def test_the_studys_own_metric_judges_and_its_cost_ratio_sets_the_cut_off(tmp_path):
    model = judged(tmp_path, cohort(), metric={"cost": 9}, validation=ONCE)[1].model
    assert (model.judged_by.name, model.finish.cut) == ("cost", 0.1)


@pytest.mark.parametrize(("impute", "advice"), [("draw", "cannot see"), ("median", "Set `impute: draw`")])
def test_blanks_that_predict_the_outcome_are_a_caution(tmp_path, impute, advice):
    made = cohort(400)
    made.x[(made.y == 1) & (np.arange(400) % 5 < 2), 4] = made.x[::6, 5] = np.nan
    results = results_of(tmp_path, made, impute=impute, validation=ONCE)
    found = verdict(results.comparisons[0], results.study)
    assert found.model.telling_blanks == ("x4",)
    assert advice in [*cautions(found.model, found.events, results.study.settings)][-1]


@pytest.mark.parametrize("cut_off", [0.1, {"risk": 10}, {"risk": 0.1, "ratio": 3}, {"specificity": 0.9}])
def test_a_wrong_cut_off_is_refused(tmp_path, cut_off):
    with pytest.raises(UserError, match=r"risk|less than 1"):
        results_of(tmp_path, cohort(), cut_off=cut_off)

"""Effects, importance, the points chart, stability and added value, against R and planted truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from cohortbench.appraisal.ratios import plain_regression
from cohortbench.appraisal.stored import read_appraised, write_appraised
from cohortbench.cohorts.cohort import Column
from cohortbench.errors import UserError
from cohortbench.methods.table import Table
from cohortbench.outcomes import FollowUp, Outcome
from cohortbench.report.tables.appraisal import chart_tables
from cohortbench.report.tables.equation import equation_table
from cohortbench.report.tables.patients import cohort_table
from tests.analysis.studies import appraised, cohort, results_of
from tests.support import REFERENCE, reference_json

R = reference_json("r/validation.json")
ONCE = {"folds": 5, "repeats": 1, "nested": False}


def planted(rows, seed=0):
    """A U in x0, a threshold in x1, a risky ward in x2, and three columns of noise."""
    made, random = cohort(rows, seed=seed), np.random.default_rng(seed + 1)
    made.x[:, 2] = random.integers(0, 3, rows)
    log_odds = 0.6 * made.x[:, 0] ** 2 + 1.5 * (made.x[:, 1] > 0.5) + 1.0 * (made.x[:, 2] == 2) - 2.5
    made.y[:] = random.random(rows) < expit(log_odds)
    columns = (*made.columns[:2], Column("ward", "nominal", ("a", "b", "c"), label="Ward"), *made.columns[3:])
    return replace(made, columns=columns)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return results_of(
        tmp_path_factory.mktemp("planted"), planted(4000), validation=ONCE, added_value=["X1", "x5"]
    )


@pytest.fixture(scope="module")
def found(results):
    return appraised(results)["made0"]


@pytest.mark.parametrize("kind", ["odds", "hazards"])
def test_unshrunken_ratios_and_intervals_match_glm_and_coxph(kind):
    frame = pd.read_csv(REFERENCE / "r" / "follow_up.csv").assign(ward=np.arange(1, 401) % 3)
    event = (frame.status == 1).to_numpy() * 1
    outcome = Outcome(event) if kind == "odds" else FollowUp.of(frame.time.to_numpy() / 30, event)
    x = frame[["age", "marker", "male", "ward"]].to_numpy(float)
    regression = plain_regression(Table(x, outcome, np.array([0, 0, 2, 3]), np.zeros(4, bool)))
    changed = np.array([[14, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 2]], float)
    logs, errors = regression.contrasts(changed, 0 * changed)
    assert np.exp(logs[:, None] + np.outer(errors, [0, -1.959964, 1.959964])) == approx(
        np.array(R[kind]), rel=1e-5
    )


def test_curves_recover_a_u_and_a_threshold_and_noise_ranks_last(found):
    effects = {each.label: each for each in found.appraisal.effects.each}
    (x0, u), (x1, step) = (
        (np.array(effects[name].values), np.log([each.estimate for each in effects[name].curve]))
        for name in ("x0", "x1")
    )
    assert u == approx(0.6 * x0**2, abs=0.25)
    # A smooth curve rounds a step, but has its height and its place.
    low, high = step[x1 < 0].mean(), step[x1 > 1].mean()
    assert high - low == approx(1.5, abs=0.3) and x1[(step > (low + high) / 2).argmax()] == approx(
        0.5, abs=0.2
    )
    assert {each.label for each in found.appraisal.importance[3:]} == {"x3", "x4", "x5"}
    assert all(each.loss.low > 0 for each in found.appraisal.importance[:3])
    risky = effects["Ward"].ratios[-1]
    assert risky.contrast.startswith("c against") and risky.model.low < np.e < risky.model.high


def test_the_effects_are_those_of_the_saved_model(found):
    [effect] = (each for each in found.appraisal.effects.each if each.label == "x0")
    x = np.zeros((len(effect.values), 6))
    x[:, 0] = effect.values
    log_odds, curve = logit(found.saved.model.predict(x)[0]), np.log([each.estimate for each in effect.curve])
    assert np.diff(log_odds) == approx(np.diff(curve), abs=1e-6)


def test_the_points_chart_does_in_new_patients_what_it_says(found):
    chart, fresh = found.saved.about.points, planted(20_000, seed=7)
    assert {each.column for each in chart.items} == {"x0", "x1", "ward"}
    assert all(min(each.points) == 0 and max(each.points) <= 10 for each in chart.items)
    totals = chart.totals(fresh.x, fresh.names)
    own, full = (roc_auc_score(fresh.y, each) for each in (totals, found.saved.model.predict(fresh.x)[0]))
    assert chart.auc[1] < own < chart.auc[2] and full - own == approx(chart.loss[0], abs=0.015)
    assert chart.risks(totals).mean() == approx(fresh.y.mean(), abs=0.02)


def test_the_printed_chart_adds_up_to_the_same_totals(found):
    points, risks = chart_tables(found.saved, found.saved.columns)
    chart, lines = found.saved.about.points, [list(row) for row in points.rows]
    for item in (each for each in chart.items if each.cuts):
        first = next(at for at, row in enumerate(lines) if row[0] == item.column)
        assert lines[first][1:] == [f"under {item.cuts[0]:g}", item.of(np.array([item.cuts[0] - 1e-9]))[0]]
        assert lines[first + len(item.cuts)][1:] == [
            f"{item.cuts[-1]:g} or more",
            item.of(np.array(item.cuts))[-1],
        ]
    assert "Its loss" in points.notes[0] and len(risks.rows) > 5


def test_only_a_real_marker_is_credited(found, results):
    real, useless = found.appraisal.added_value
    assert (real.column, real.credited, useless.credited) == ("x1", True, False)
    assert all(gain.estimate > 0 for gain in real.gains.values()) and real.gains["auc"].low > 0
    assert useless.gains["auc"].low < 0 < useless.gains["auc"].high
    with pytest.raises(UserError, match="In `added_value`"):
        results.comparisons[0].cohort.places_of(["troponin"], "added_value")


def test_instability_is_about_that_between_real_cohorts(tmp_path):
    found = [
        appraised(results_of(tmp_path / str(seed), cohort(600, seed=seed), validation=ONCE))["made0"]
        for seed in range(6)
    ]
    risks = np.array([each.saved.model.predict(cohort(2000, seed=99).x)[0] for each in found])
    real = np.abs(risks - risks.mean(axis=0)).mean() * np.sqrt(6 / 5)
    assert np.mean([each.appraisal.stability.error for each in found]) == approx(real, rel=0.3)
    learning = np.mean([each.appraisal.stability.learning for each in found], axis=0)
    assert learning[:, 0].tolist() == [75, 150, 300, 480] and learning[0, 1] < learning[-1, 1]


def test_noise_is_not_made_important_by_screening_hundreds_of_columns(tmp_path):
    found = appraised(results_of(tmp_path, cohort(120, 400, signal=0), validation=ONCE))["made0"]
    assert not any(each.loss.low > 0 for each in found.appraisal.importance)
    assert found.saved.about.points is None or found.saved.about.points.auc[1] <= 0.5


def test_a_model_that_is_no_equation_has_partial_effects_without_intervals(tmp_path):
    made = cohort(1200, 4)
    made.y[:] = np.random.default_rng(1).random(1200) < expit(2 * made.x[:, 0] * made.x[:, 1] + made.x[:, 2])
    found = appraised(results_of(tmp_path, made, validation={"folds": 3, "repeats": 1}))["made0"]
    effects = found.appraisal.effects
    assert found.saved.about.validation["name"] == "blend" and not effects.intervals
    [ratio] = next(each.ratios for each in effects.each if each.label == "x2")
    assert (
        np.log(ratio.model.estimate) == approx(1.35, abs=0.4) and found.appraisal.importance[-1].label == "x3"
    )


def test_an_appraisal_is_read_back_whole(found, results):
    write_appraised(results.study.appraisal_file(results.study.cohort_specs[0]), found)
    again = read_appraised(results.study)["made0"]
    assert (again.appraisal, again.saved.about.points) == (found.appraisal, found.saved.about.points)


def test_a_recalibrated_winner_is_compared_with_itself_without_the_column(tmp_path):
    made = cohort(700, 3)
    made.y[:] = np.random.default_rng(1).random(700) < expit(5 * np.sin(2.5 * (made.x[:, 0] + made.x[:, 1])))
    study = {"classifiers": [{"svm_rbf": {"c": 10, "gamma": 1}}], "validation": {"folds": 4, "repeats": 1}}
    found = appraised(results_of(tmp_path, made, added_value=["x0", "x2"], **study))["made0"]
    essential, useless = found.appraisal.added_value
    assert found.saved.about.recalibrated and essential.credited and not useless.credited
    assert essential.auc_without < 0.6 and useless.gains["log_loss"].estimate < 0.02


def test_the_chart_tells_no_dose_from_any(tmp_path):
    made, random = cohort(1500, 2), np.random.default_rng(1)
    made.x[:, 1] = (random.random(1500) < 0.3) * random.lognormal(0, 1, 1500).round(1).clip(min=0.1)
    made.y[:] = random.random(1500) < expit(0.5 * made.x[:, 0] + 2.5 * (made.x[:, 1] > 0) - 2)
    chart = appraised(results_of(tmp_path, made, validation=ONCE))["made0"].saved.about.points
    assert chart.items[0].cuts[0] == 0.1


def test_one_patients_many_visits_set_no_knot_cut_or_count(tmp_path):
    made = cohort(800, 3, groups=np.arange(800) // 10)
    made.x[:10, 0], made.x[:, 2] = 101, np.arange(800) < 20
    made = replace(made, columns=(*made.columns[:2], Column("dialysis", "nominal", ("no", "yes"))))
    found = appraised(results_of(tmp_path, made, validation=ONCE))["made0"]
    assert not any(row[1].startswith("at 10") for row in equation_table(found.saved).rows)
    assert all(abs(cut) < 3 for each in found.saved.about.points.items for cut in each.cuts)
    assert cohort_table(made, False).rows[-1][1:] in (["yes", "<5", "<5", "masked"], ["yes", *["masked"] * 3])

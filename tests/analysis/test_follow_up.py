"""Censored follow-up, against R's survival and riskRegression and against simulated truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cohortbench.analysis.assessment import AUC, BRIER, Assessment
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.verdict import verdict
from cohortbench.cohorts.cohort import Categories, CensoringColumn, Cohort, Column, Horizon
from cohortbench.cohorts.follow_up import median_follow_up
from cohortbench.commands.saving import recommended_model
from cohortbench.engine.arrangement import arrange
from cohortbench.engine.splits import Split, named_training
from cohortbench.engine.weighing import event_rate, weights_of
from cohortbench.methods import stages
from cohortbench.methods.base import Skip
from cohortbench.methods.build import build, build_learner
from cohortbench.metrics.censoring import Weights
from cohortbench.metrics.concordance import concordance
from cohortbench.outcomes import FollowUp, Outcome
from cohortbench.specs.choices import choose
from tests.analysis.studies import TEST_SET, labels, results_of
from tests.methods.tiny import every, tiny
from tests.support import REFERENCE, make, reference_json

R = reference_json("r/follow_up.json")
FRAME = pd.read_csv(REFERENCE / "r" / "follow_up.csv")
TIMED = {"time": "t", "horizon": 1}
KINDS = pytest.mark.parametrize("kind", ["single", "competing"])


def cohort_of(x, time, status, **fields):
    outcome, columns = (
        FollowUp.of(time, status),
        tuple(Column(f"x{at}", "numeric") for at in range(x.shape[1])),
    )
    states = Categories(("0", "1"), outcome.event)
    return Cohort("made", x, outcome, columns, "status", states, horizon=Horizon(1, "years", "t"), **fields)


def as_in_r(kind):
    status = FRAME.status.to_numpy() if kind == "competing" else (FRAME.status == 1).to_numpy() * 1
    return cohort_of(
        FRAME[["age", "marker", "male"]].to_numpy(float), FRAME.time.to_numpy() / R["horizon"], status
    )


def table_of(cohort):
    """In the cohort's own order of columns."""
    arrangement, table = arrange(cohort, named_training("all", np.arange(len(cohort.x)), 0))
    return table.columns(np.argsort(arrangement.order))


def simulated(rows, censoring=1.0, competing=0.0, seed=0, **fields):
    """(cohort, who truly has the event by the horizon). `censoring` is its rate, for all or for each."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    event = random.exponential(1 / (0.25 * np.exp(0.8 * x[:, 0] + 0.5 * x[:, 1])))
    other, lost = (
        random.exponential(size=rows) / (competing + 1e-12),
        random.exponential(size=rows) / (censoring + 1e-12),
    )
    time = np.minimum(np.minimum(event, other), np.minimum(lost, 3))
    return cohort_of(x, time, np.select([time == event, time == other], [1, 2], 0), **fields), (
        event <= 1
    ) & (event < other)


@KINDS
def test_incidence_auc_brier_and_their_errors_are_rs(kind):
    cohort, expected, rows = as_in_r(kind), R[kind], np.arange(len(FRAME))
    assert event_rate(cohort, rows) == approx(expected["incidence"], abs=1e-9)
    tested = Assessment.by_patients(
        cohort, [Split(0, 0, 0, rows, "", weights_of(cohort, rows))], np.zeros(1, int)
    )
    risks = FRAME.risk.to_numpy()
    for metric in (AUC, BRIER):
        estimate = tested.estimate(tested.score(metric, Predicted((), risks, risks, risks)))
        assert estimate.value == approx(expected[metric.name], abs=1e-8)
        assert estimate.error == approx(expected[f"{metric.name}_se"], rel=0.01)


@KINDS
def test_unpenalised_cox_with_ties_is_rs(kind):
    table = table_of(as_in_r(kind))
    model = make("classifier", "cox", shrink=False).fit(table)
    log_hazards = model.causes[-1].score(np.vstack([np.zeros(3), np.eye(3)]))
    assert log_hazards[1:] - log_hazards[0] == approx(R[kind]["coefficients"], abs=1e-6)
    assert model.score(table.x[:8]) == approx(R[kind]["risks"], abs=1e-6 if kind == "single" else 0.01)
    # R takes tied times for one instant, and the model for a stretch of time. Either must add up.
    assert kind == "single" or model.score(table.x).mean() == approx(R[kind]["incidence"], abs=0.015)


def test_concordance_and_median_follow_up_are_rs():
    cohort = as_in_r("single")
    weights = weights_of(cohort, np.arange(len(FRAME))).values
    assert concordance(cohort.outcome, FRAME.risk.to_numpy(), weights) == approx(
        R["single"]["concordance"], abs=1e-3
    )
    assert median_follow_up(cohort.outcome) * R["horizon"] == approx(R["single"]["median_follow_up"], abs=1)


@given(st.integers(0, 10_000))
def test_concordance_equals_a_count_of_all_pairs_and_weights_add_up(seed):
    random = np.random.default_rng(seed)
    time, status, scores = (
        np.append(random.integers(1, 14, 39), 15) / 10,
        random.integers(0, 3, 40),
        random.integers(0, 6, 40),
    )
    outcome = FollowUp.of(time, status)
    w = Weights.of(outcome, np.zeros(40, int)).values
    assert w.sum() == approx(40)
    later = (time > time[:, None]) | ((time == time[:, None]) & (status == 0))
    pairs = outcome.event[:, None] * w[:, None] * (later * w[:, None] + (~later & (status == 2)) * w)
    won = (np.sign(scores[:, None] - scores) + 1) / 2
    assert concordance(outcome, scores * 1.0, w) == approx((pairs * won).sum() / pairs.sum())


@pytest.mark.parametrize("is_predictor", [True, False])
def test_weights_allow_for_censoring_that_depends_on_a_site(is_predictor):
    site = (simulated(20_000)[0].x[:, 0] > 0) * 1.0
    cohort, truth = simulated(20_000, censoring=np.where(site, 1.8, 0.1))
    rows = np.arange(20_000)
    blind = replace(cohort, x=cohort.x[:, 2:], columns=cohort.columns[2:])
    assert event_rate(blind, rows) < truth.mean() - 0.03
    told = cohort if is_predictor else replace(blind, censoring_by=(CensoringColumn("site", site, True),))
    assert event_rate(told, rows) == approx(truth.mean(), abs=0.008)


@every("selector", "classifier", "resampling")
def test_every_method_honours_the_weights(axis, name):
    cohort, truth = simulated(500, censoring=1.2, competing=0.2)
    table = table_of(cohort)
    assert table.y[table.outcome.known].mean() > truth.mean() + 0.08
    if axis == "selector":
        seen = stages.readable(table, selector := build(tiny(axis, name)))
        assert seen.prevalence == approx(table.prevalence, abs=0.015) and stages.select(table, selector)
    elif axis == "resampling":
        method = build(tiny(axis, name))
        assert stages.readable(table, method).prevalence == approx(table.prevalence, abs=0.015)
        assert np.isfinite(
            stages.fit(table, build_learner(choose("classifier", "logistic"), tiny(axis, name))).score(
                table.x
            )
        ).all()
    elif name not in ("cnn", "mlp"):  # tiny, these two are erratic
        learner = build_learner(
            tiny(axis, name, calibrate="platt", inner_folds=3), choose("resampling", "none")
        )
        assert stages.readable(table, learner.candidates[0]).prevalence == approx(table.prevalence, abs=0.015)
        assert stages.fit(table, learner).score(table.x).mean() == approx(table.prevalence, abs=0.07)


def test_cox_is_skipped_without_follow_up():
    table = table_of(simulated(100)[0])
    for rows, resampling in ((table, "smote"), (replace(table, weights=None).relabelled(table.y), "none")):
        with pytest.raises(Skip, match="needs each patient's follow-up"):
            stages.fit(rows, build_learner(choose("classifier", "cox"), choose("resampling", resampling)))


def test_with_no_one_censored_the_scores_and_the_model_are_the_binary_ones(tmp_path):
    cohort = simulated(200, censoring=0)[0]
    study = {
        "selectors": ["none", "chi2"],
        "classifiers": ["logistic", "knn"],
        "resampling": ["none", "smote"],
        "validation": {"folds": 3},
    }
    found = []
    for name, made, settings in (
        ("timed", cohort, TIMED),
        ("binary", replace(cohort, outcome=Outcome(cohort.y)), {}),
    ):
        results = results_of(tmp_path / name, made, dataset=settings, **study)
        model = verdict(results.comparisons[0], results.study).model
        found.append(([each.record.metrics for each in results.comparisons[0].cells], model.name, model.auc))
    assert found[0] == found[1]


def test_other_test_rows_change_nothing_that_is_fitted_and_the_saved_risks_are_right(tmp_path):
    cohort = simulated(3000, competing=0.3, partition=labels(develop=2500, test=500))[0]
    time, status = cohort.outcome.time.copy(), cohort.outcome.status.copy()
    time[2500:], status[2500:] = time[:500] * 0.7, status[:500]
    new, truth = simulated(20_000, competing=0.3, seed=1)
    risks = []
    for name, made in (("first", cohort), ("second", replace(cohort, outcome=FollowUp.of(time, status)))):
        results = results_of(
            tmp_path / name,
            made,
            dataset=TIMED,
            validation=TEST_SET | {"folds": 3},
            cut_off={"sensitivity": 0.8},
        )
        saved = recommended_model(results.comparisons[0], results.study)
        risks.append((*saved.model.predict(new.x)[0], saved.about.threshold))
    assert risks[0] == risks[1] and saved.about.validation["name"] == "cox"
    assert np.mean(risks[0]) == approx(truth.mean(), abs=0.02)


def test_a_site_where_nobody_reaches_the_horizon_is_fitted_to_but_not_tested(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(1200, 2))
    event, lost = (
        random.exponential(2 / np.exp(x[:, 0])),
        np.append(random.uniform(0.5, 3, 900), random.uniform(0, 0.8, 300)),
    )
    made = cohort_of(x, np.minimum(event, lost), (event < lost) * 1, partition=labels(a=450, b=450, late=300))
    results = results_of(tmp_path, made, dataset=TIMED, validation={"site": "site", "nested": False})
    model = verdict(results.comparisons[0], results.study).model
    assert [each.label for each in model.sites.each] == ["a", "b"] and not model.sites.differing
    assert model.calibration.observed == approx((event[:900] < 1).mean(), abs=0.02)

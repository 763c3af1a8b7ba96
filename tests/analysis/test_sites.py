"""Sites, subgroups, risk groups and sample sizes, against R's metafor and rms and published examples."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit, stdtrit
from sklearn.metrics import recall_score, roc_auc_score

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.calibration import calibration, smooth_calibration
from cohortbench.analysis.groups import judge_groups
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.meta_analysis import between_variance, p_alike, random_effects
from cohortbench.analysis.sample_size import auc_variance, highest_r2, needed_to_test, required_sizes
from cohortbench.cohorts.cohort import ClinicalScore
from cohortbench.config.sections import StudyEntry
from cohortbench.engine.splits import Split
from cohortbench.report.privacy import protected
from cohortbench.report.text.model import model_brief
from tests.analysis.studies import cohort, judged, labels
from tests.support import REFERENCE, reference_json

R = reference_json("r/validation.json")
FRAME = pd.read_csv(REFERENCE / "r" / "follow_up.csv")
BY_SITE = {"site": "site", "nested": False}
ASIDE = {"rows": {"column": "set", "test": ["a", "b"]}, "nested": False}


def ends(interval):
    return [interval.estimate, interval.low, interval.high]


def with_risks(made, log_odds, seed=1):
    made.y[:] = np.random.default_rng(seed).random(len(made.y)) < expit(log_odds)
    return made


def said(verdict):
    return model_brief(verdict, StudyEntry(datasets="made"))


@pytest.mark.parametrize("case", R["pooled"])
def test_pooling_matches_metafor(case):
    theirs = R["pooled"][case]
    given = np.array(theirs["y"]), np.array(theirs["v"])
    ours = random_effects(*given)
    assert between_variance(*given) == approx(theirs["between"], abs=1e-7)
    assert ends(ours.mean) == approx(theirs["mean"], abs=1e-6)
    assert ours.at_new_site.low < theirs["new"][0] and theirs["new"][1] < ours.at_new_site.high
    assert p_alike(*given) == approx(theirs["p"], abs=1e-8)


def test_the_range_for_a_new_site_is_students_when_each_site_is_known_exactly():
    estimates = np.array([0.9, 1.4, 0.6, 1.1, 1.2, 0.3])
    reach = stdtrit(4, 0.975) * np.sqrt(6 * estimates.var() / 4 * (1 + 1 / 6))
    new = random_effects(estimates, np.full(6, 1e-8)).at_new_site
    assert ends(new) == approx(estimates.mean() + reach * np.array([0, -1, 1]), abs=1e-3)


def test_calibration_matches_rms():
    y, risks = (FRAME.status == 1).to_numpy() * 1, FRAME.risk.to_numpy()
    line, curve = calibration(y, risks), smooth_calibration(y, risks, np.arange(len(y)), np.ones(len(y)))
    assert (line.slope.estimate, line.brier) == approx(
        (R["val_prob"]["slope"], R["val_prob"]["brier"]), abs=1e-4
    )
    estimate, low, high = (
        np.interp(R["smooth"]["at"], logit(curve.predicted), logit(each))
        for each in np.array(list(map(ends, curve.observed))).T
    )
    assert estimate == approx(R["smooth"]["log_odds"], abs=0.005)
    assert (high - low) / 3.92 == approx(R["smooth"]["error"], rel=0.05)


def test_sample_sizes_match_the_worked_examples_of_pmsampsize_and_riley():
    assert required_sizes(0.288, 24, 0.174) == (623, 662, 221)
    assert highest_r2(0.174) == approx(0.603, abs=5e-4)
    assert required_sizes(0.05, 30, 0.05)[0] == 5249  # Riley et al., BMJ 2020: pre-eclampsia
    assert needed_to_test(0.018, 0.8) == approx(4252, rel=0.002)  # Riley et al. 2021: deep vein thrombosis


@given(st.floats(0.01, 0.99), st.floats(0.55, 0.95))
def test_the_size_for_a_test_is_the_least_that_gives_the_interval(rate, auc):
    needed = needed_to_test(rate, auc)
    assert auc_variance(auc, needed, rate) <= (0.05 / 1.96) ** 2 < auc_variance(auc, needed - 1, rate)


def test_sites_that_err_in_opposite_directions_are_a_caution_although_their_errors_cancel(tmp_path):
    made = cohort(2400, partition=labels(**dict.fromkeys("abcdefgh", 300)))
    shift = np.repeat([0.7, -0.7] * 4, 300)
    found = judged(tmp_path, with_risks(made, made.x[:, :2].sum(axis=1) - 1.5 + shift), validation=BY_SITE)[1]
    sites, brief = found.model.sites, said(found)
    assert found.model.ratio.estimate == approx(1, abs=0.03) and sites.differing == ("ratio",)
    new = sites.pooled["ratio"].at_new_site
    assert all(new.low < each.ratio.estimate < new.high for each in sites.each)
    assert "disagree in observed over expected" in brief.cautions[0] and "at a new site" in brief.headline
    assert "Not at every site" in next(each.short for each in brief.answers if "believed" in each.question)


def test_two_like_sites_beat_chance_by_their_patients_and_raise_no_caution(tmp_path):
    found = judged(tmp_path, cohort(2000, signal=0.7, partition=labels(a=1000, b=1000)), validation=BY_SITE)[
        1
    ]
    assert found.model.auc.high - found.model.auc.low < 0.07 and found.model.beats_chance
    assert not found.model.sites.pooled and not said(found).cautions


def test_test_sets_that_disagree_are_headlined_one_by_one(tmp_path):
    made = cohort(1800, partition=labels(development=600, a=600, b=600))
    signal = np.repeat([1.5, 1.5, -0.2], 600) * made.x[:, :2].sum(axis=1)
    comparison, found = judged(tmp_path, with_risks(made, signal - 1), validation=ASIDE)
    good, poor = (each.auc.estimate for each in found.model.sites.each)
    risks = comparison.companions["additive"].predictions().scores
    assert poor == approx(roc_auc_score(made.y[1200:], risks[600:]))
    assert found.model.auc.low <= poor < 0.5 and good <= found.model.auc.high
    assert f"{good:.2f} (95% interval" in said(found).headline and f"{poor:.2f} (" in said(found).headline


def test_tiny_sites_do_not_sway_the_estimate_and_tell_no_count(tmp_path):
    made = cohort(1560, partition=labels(**dict.fromkeys("abcde", 300), **dict.fromkeys("uvwxyz", 10)))
    made.y[1500:] = made.x[1500:, :2].sum(axis=1) < -1  # the model is wrong about all of them
    found = judged(tmp_path, made, validation=BY_SITE)[1]
    large = [each.auc.estimate for each in found.model.sites.each[:5]]
    assert found.model.auc.estimate == approx(np.mean(large), abs=0.01)
    for each in protected(found).model.sites.each[5:]:
        assert isinstance(each.events, str) and each.auc is each.ratio is each.observed is None


def test_subgroups_show_where_the_model_fails_and_small_ones_have_no_figures(tmp_path):
    made = cohort(606, signal=2, subgroups={"ward": labels(a=400, b=200, c=6)})
    made.y[400:600] = np.random.default_rng(1).random(200) < 0.6
    comparison, found = judged(
        tmp_path, made, validation={"repeats": 1, "nested": False}, cut_off={"risk": 0.3}
    )
    [ward] = found.model.subgroups
    good, poor, small = ward.levels
    assert good.auc.low > 0.8 and poor.auc.low < 0.5 < poor.auc.high
    assert (poor.rows, poor.events) == (200, made.y[400:600].sum())
    assert poor.ratio.low > 1 and poor.slope.high < 1 and small.auc is small.at_cut_off is None
    rows = np.concatenate([split.test for split in comparison.splits.outer])
    flagged = (comparison.companions["additive"].predictions().scores > 0.3)[np.argsort(rows)][400:600]
    y = made.y[400:600]
    assert poor.at_cut_off.sensitivity.estimate == approx(recall_score(y, flagged))
    assert poor.at_cut_off.net_benefit.estimate == approx((flagged @ y - flagged @ (1 - y) * 3 / 7) / 200)
    gaps = dict(ward.differences())
    assert gaps["b"]["auc"].high < 0 and not any(gaps["c"].values())


def test_a_difference_of_shares_has_newcombes_interval():
    """His first example (1998): 56 of 70 against 48 of 80."""
    gap = Interval(0.8, 0.6918, 0.8770).minus(Interval(0.6, 0.4905, 0.7004))
    assert ends(gap) == approx([0.2, 0.0524, 0.3339], abs=2e-4)


def test_risk_groups_are_cut_where_the_user_says_and_hold_every_patient_once(tmp_path):
    made = cohort(900)
    groups = judged(tmp_path, made, validation={"nested": False}, risk_groups=[0.1, 0.3, 0.99])[
        1
    ].model.groups
    assert [each.label for each in groups] == ["Under 10%", "10% to 30%", "30% or more"]
    assert (sum(each.rows for each in groups), sum(each.events for each in groups)) == (900, made.y.sum())
    assert all(each.observed.estimate == approx(each.events / each.rows) for each in groups)
    assert all(each.observed.low < each.expected < each.observed.high for each in groups)


def test_clinical_scores_join_the_decision_curve_and_risks_get_calibration(tmp_path):
    made = cohort(1000)
    truth = made.x[:, :2].sum(axis=1) - 1.5
    scores = ClinicalScore("points", (3 * truth).round() + 20), ClinicalScore("risk", expit(truth + 1))
    clinical = judged(tmp_path, cohort(1000, scores=scores), validation={"nested": False})[1].model.clinical
    assert clinical.scores["points"].model == approx(clinical.model.model, abs=0.02)
    [risk] = clinical.calibration
    assert risk.label == "risk" and risk.ratio.estimate == approx(made.y.mean() / expit(truth + 1).mean())


def test_many_small_like_sites_have_a_pooled_slope_near_one_and_are_not_flagged(tmp_path):
    made = cohort(1000, level=-0.7, partition=labels(**{f"site {at}": 25 for at in range(40)}))
    sites = judged(tmp_path, made, validation=BY_SITE)[1].model.sites
    assert not sites.differing and sites.pooled["slope"].mean.estimate == approx(1, abs=0.1)


def test_a_masked_site_keeps_nothing_from_which_its_counts_follow(tmp_path):
    made = cohort(650, partition=labels(a=300, b=300, c=50))
    made.y[600:] = 0
    _, cover, _ = protected(judged(tmp_path, made, validation=BY_SITE)[1]).model.sites.each
    assert cover.events == "masked" and cover.ratio is cover.observed is cover.expected is None
    assert ends(cover.auc) == [round(each, 2) for each in ends(cover.auc)]


def test_risks_of_exactly_one_are_in_the_top_group():
    rows = np.arange(300)
    made = cohort(300)
    assessment = Assessment.by_patients(made, [Split(0, 0, 0, rows)], rows[:1])
    groups = judge_groups(np.repeat([0.0, 0.4, 1.0], 100), assessment, ())
    assert [(each.rows, each.expected) for each in groups] == [(100, 0), (100, approx(0.4)), (100, 1)]

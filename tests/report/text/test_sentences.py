"""The sentences claim what the numbers show, and no more."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from cohortbench.analysis.calibration import calibration
from cohortbench.analysis.inference import Difference, Interval
from cohortbench.analysis.verdict import verdict
from cohortbench.report.text.calibration import believable
from cohortbench.report.text.model import model_brief
from cohortbench.report.text.sentences import search_brief as brief
from tests.analysis.studies import cell, cohort, judged


@pytest.fixture(scope="module")
def found(reports):
    """As if it had patients enough for a precise test."""
    found = verdict(reports["main"].results.comparisons[0], reports["main"].study)
    return replace(found, events=replace(found.events, test_needed=0))


@pytest.mark.parametrize(
    ("difference", "p_holm", "short", "claim"),
    [
        (0.05, 0.04, "Yes.", "It beats"),
        (0.05, 0.06, "No gain was shown.", "It was not shown to differ from"),
        (-0.05, 0.04, "No, it is worse.", "It loses to"),
    ],
)
def test_a_rival_is_beaten_only_by_the_adjusted_p_value(found, difference, p_holm, short, claim):
    change = Difference(difference, difference - 0.04, difference + 0.04, p=0.01)
    rival = replace(found.rivals.rivals[0], difference=change, p_holm=p_holm, is_winner=False)
    answer = brief(replace(found, rivals=replace(found.rivals, rivals=(rival,)))).answers[1]
    assert answer.short == short
    assert answer.text.startswith(f"{claim} ridge logistic regression")


@pytest.mark.parametrize(
    ("intercept", "slope", "short"),
    [
        (-1.0, 1.0, "No: they are too high."),
        (1.0, 0.5, "No: they are too low and too extreme."),
        (0.1, 1.5, "No: they are too close to the average."),
        (0.1, 1.1, "No fault was shown."),
    ],
)
def test_miscalibration_is_named_in_its_direction(found, intercept, slope, short):
    intercept, slope = (Interval(value, value - 0.2, value + 0.2) for value in (intercept, slope))
    fit = replace(found.risks.calibration, intercept=intercept, slope=slope, error=0.2)
    assert brief(replace(found, risks=replace(found.risks, calibration=fit))).answers[4].short == short


def test_a_lower_cost_is_a_gain_and_a_lower_auc_is_harm(found):
    [effect] = found.resampling.effects
    lower = replace(effect.auc, difference=Difference(-0.1, -0.15, -0.05, 0.001), p_holm=0.01)
    risks = replace(effect.risks, costs=(replace(effect.risks.costs[0], cost=lower, beats_both=True),))
    resampling = replace(found.resampling, effects=(replace(effect, auc=lower, risks=risks),))
    answer = brief(replace(found, resampling=resampling)).answers[2]
    assert answer.short == "Some of it helped, and some did harm."
    assert "oversample lowered AUC" in answer.text
    assert "oversample cost less" in answer.text
    risks = replace(risks, costs=(replace(risks.costs[0], beats_both=False),))
    answer = brief(
        replace(found, resampling=replace(resampling, effects=(replace(effect, risks=risks),)))
    ).answers[2]
    assert answer.short == "No useful gain was shown." and "treating everyone" in answer.text


@pytest.mark.parametrize(
    ("slope", "short"),
    [(0.9, "Yes, nearly: they are slightly too extreme."), (0.14, "No: they are too extreme.")],
)
def test_calibration_is_judged_by_the_size_of_its_error(found, slope, short):
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 1.3, 40_000)
    y = (random.random(40_000) < expit(slope * log_odds)) * 1
    said = next(believable(calibration(y, expit(log_odds)), found.events))
    assert said.replace("slightly too low and ", "") == short


def test_a_model_at_chance_is_not_to_be_used_and_hides_nothing_that_is_above_it(found, reports):
    study, model = reports["main"].study.settings, replace(found.model, auc=Interval(0.52, 0.4, 0.64))
    said = model_brief(replace(found, model=model), study)
    assert (
        said.headline.startswith("The recommended model was not shown")
        and said.answers[0].short == "None, for now."
    )
    alone = replace(found, model=replace(model, rivals=()), winner=replace(found.winner, beats_chance=False))
    assert model_brief(alone, study).headline.startswith("Nothing was shown to beat chance")


def test_a_winner_that_no_split_picked_is_not_passed_off_as_their_pick(found, reports):
    comparison = reports["main"].results.comparisons[0]
    other = cell(comparison, "none + gaussian_nb + none")
    winner = replace(found.winner, cell=other, by_split=(comparison.baseline,) * found.winner.splits)
    rivals = replace(found.rivals, rivals=(replace(found.rivals.rivals[0], is_winner=True),))
    which, better, *_ = brief(replace(found, winner=winner, rivals=rivals)).answers
    assert "in 0 of 6 repeats of the search" in which.text
    assert better.short == "No gain was shown."
    assert better.text.startswith("Every repeat of the search picked ridge logistic regression")


def test_beating_a_clinical_score_does_not_hide_that_the_winner_is_plain(found, reports):
    winner = replace(found.winner, cell=reports["main"].results.comparisons[0].baseline)
    logistic, clinical = found.rivals.rivals
    rivals = replace(found.rivals, rivals=(replace(logistic, is_winner=True), clinical))
    answer = brief(replace(found, winner=winner, rivals=rivals)).answers[1]
    assert answer.text.startswith("The winner is ridge logistic regression.")


@pytest.mark.parametrize(
    ("metric", "said"),
    [
        (
            {"cost": 4},
            "cost per patient at 4:1 minus that of ridge logistic regression cut at a risk of 20% is",
        ),
        ("f1", "F1 minus that of ridge logistic regression cut at a risk of 50% is"),
        ("brier", "Brier score minus that of ridge logistic regression is"),
    ],
)
def test_the_studys_own_metric_is_given_with_the_rivals_cut_off(tmp_path, metric, said):
    answer = brief(judged(tmp_path, cohort(), classifiers=["gaussian_nb"], metric=metric)[1]).answers[1]
    assert answer.short.endswith("going by AUC.")
    assert said in answer.text


def test_the_rarer_outcome_is_not_called_the_event_where_most_patients_have_the_event(tmp_path):
    assert "non-events per candidate" in brief(judged(tmp_path, cohort(level=1.5))[1]).answers[4].text

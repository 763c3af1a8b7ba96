"""The sentences claim what the numbers show, and no more."""

from dataclasses import replace

import pytest

from cohortbench.analysis.inference import Difference, Interval
from cohortbench.analysis.verdict import verdict
from cohortbench.report.sentences import brief


@pytest.fixture(scope="module")
def found(reports):
    return verdict(reports["main"].results.comparisons[0], reports["main"].study)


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
    assert answer.text.startswith(f"{claim} plain logistic regression")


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
    calibration = replace(found.risks.calibration, intercept=intercept, slope=slope)
    assert (
        brief(replace(found, risks=replace(found.risks, calibration=calibration))).answers[4].short == short
    )


def test_a_lower_cost_is_a_gain_and_a_lower_auc_is_harm(found):
    [effect] = found.resampling.effects
    lower = replace(effect.auc, difference=Difference(-0.1, -0.15, -0.05, 0.001), p_holm=0.01)
    risks = replace(effect.risks, costs=(replace(effect.risks.costs[0], cost=lower),))
    resampling = replace(found.resampling, effects=(replace(effect, auc=lower, risks=risks),))
    answer = brief(replace(found, resampling=resampling)).answers[2]
    assert answer.short == "Some of it helped, and some did harm."
    assert "oversample lowered AUC" in answer.text
    assert "oversample cost less" in answer.text


def test_a_winner_at_chance_does_not_hide_a_rival_above_it(found):
    winner = replace(found.winner, auc=Interval(0.52, 0.4, 0.64), beats_chance=False)
    assert brief(replace(found, winner=winner)).headline.startswith("The winner was not shown to beat chance")
    alone = replace(found, winner=winner, rivals=replace(found.rivals, rivals=()))
    assert brief(alone).headline.startswith("Nothing was shown to beat chance")

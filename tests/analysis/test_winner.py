from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from benchmarks.winner_coverage import Scenario, summary
from cohortbench.analysis.answers import ResamplingEffects, Unanswered
from cohortbench.analysis.inference import delong_interval
from cohortbench.analysis.verdict import verdict
from cohortbench.config.protocol import AsPublished
from cohortbench.outcomes import Outcome
from tests.analysis.plain import corrected_t_interval, delong_variance
from tests.analysis.studies import TEST_SET, cell, cohort, judged, labels, results_of

GRID = {"selectors": ["none", {"pca": {"k": 2}}], "classifiers": ["logistic", "gaussian_nb", "knn"]}


def limits(interval):
    return [interval.estimate, interval.low, interval.high]


def test_each_fold_is_scored_by_the_cell_that_its_training_rows_chose(tmp_path):
    comparison, found = judged(tmp_path, cohort(signal=0.4), **GRID)
    inner, outer = (
        np.array([getattr(each.predictions(), part)["auc"] for each in comparison.cells])
        for part in ("inner", "outer")
    )
    winner, nested = found.winner, outer[inner.argmax(axis=0), np.arange(10)]
    assert limits(winner.auc) == approx(limits(corrected_t_interval(nested, 1 / 4)))
    assert winner.cell is comparison.cells[outer.mean(axis=1).argmax()]
    assert winner.auc_naive == winner.top_score == approx(outer.mean(axis=1).max())
    assert len(winner.picks) > 1 and sum(pick.splits for pick in winner.picks) == 10


@pytest.mark.parametrize("signal", [0.0, 0.6])
def test_reported_auc_is_not_flattered_and_covers_that_of_fresh_patients(signal):
    found = summary(Scenario("quick", signal, 16, {"folds": 4, "repeats": 1}))
    # Where there is something to learn, fits to three folds of four fall short of the refitted winner.
    assert -0.07 < found["Reported"] - found["Fresh patients"] < 0.02
    assert found["Reported"] < found["Top of leaderboard"] - 0.015
    assert found["Coverage"] >= 0.85


def test_outcomes_of_a_test_set_have_no_say_in_the_winner(tmp_path):
    made = cohort(300, partition=labels(develop=200, test=100))
    flipped = replace(made, outcome=Outcome(np.concatenate([made.y[:200], 1 - made.y[200:]])))
    first, second = (
        judged(tmp_path / name, each, validation=TEST_SET, **GRID)[1].winner
        for name, each in (("first", made), ("second", flipped))
    )
    assert first.cell.cell.label == second.cell.cell.label
    assert second.auc_naive < second.top_score
    assert first.method == "DeLong"
    assert limits(first.auc) == approx(limits(delong_interval(made.y[200:], first.cell.predictions().scores)))


def test_each_test_set_has_an_interval_and_one_with_a_single_outcome_has_none(tmp_path):
    made = cohort(410, signal=0.7, partition=labels(develop=200, a=100, b=100, c=10))
    made.y[400:] = 0
    winner = judged(tmp_path, made, validation=TEST_SET, **GRID)[1].winner
    sets = [(made.y[200:][at], winner.cell.predictions().scores[at]) for at in (slice(100), slice(100, 200))]
    assert [each.auc for each in winner.test_sets] == [*(delong_interval(*each) for each in sets), None]
    sizes = np.array([y.sum() * (1 - y).sum() for y, _ in sets])
    assert winner.auc.estimate == approx(np.average([roc_auc_score(*each) for each in sets], weights=sizes))
    error = np.sqrt(sizes**2 @ [delong_variance(*each) for each in sets]) / sizes.sum()
    assert winner.auc.estimate - winner.auc.low == approx(1.959964 * error)
    assert winner.one_sided_splits == 1


def test_five_sites_use_the_spread_between_them(tmp_path):
    made = cohort(300, partition=labels(**dict.fromkeys("abcde", 60)))
    made.y[:] = np.tile(made.y[:60], 5)  # sites of one size and event rate count alike
    made.x[:120, :2] += 2 * made.y[:120, None]
    winner = judged(tmp_path, made, validation={"site": "site"}, **GRID)[1].winner
    by_site = np.array([each.auc.estimate for each in winner.test_sets])
    assert limits(winner.auc) == approx(limits(corrected_t_interval(by_site, 1 / 4)))


def test_sites_that_agree_by_luck_are_no_surer_than_their_patients(tmp_path):
    one = cohort(80)
    made = cohort(
        240, x=np.tile(one.x, (3, 1)), outcome=Outcome(np.tile(one.y, 3)), partition=labels(a=80, b=80, c=80)
    )
    comparison, found = judged(tmp_path, made, validation={"site": "site"})
    at_one_site = comparison.cells[0].predictions().scores[:80]
    error = np.sqrt(delong_variance(one.y, at_one_site) / 3)
    assert found.winner.auc.estimate - found.winner.auc.low == approx(1.959964 * error)


@pytest.mark.parametrize("repeats, method", [(1, "DeLong"), (2, "DeLong"), (5, "corrected resampled t")])
def test_few_holdouts_are_as_uncertain_as_one(tmp_path, repeats, method):
    made = cohort(signal=0.6)
    comparison, found = judged(tmp_path, made, validation={"holdout": 0.3, "repeats": repeats})
    assert found.winner.method == method
    if method == "DeLong":
        scores = found.winner.cell.predictions().by_split
        each = [
            delong_interval(made.y[s.test], at) for s, at in zip(comparison.splits.outer, scores, strict=True)
        ]
        assert found.winner.auc.low == approx(np.mean([interval.low for interval in each]))


def test_repeated_patients_do_not_narrow_the_interval(tmp_path):
    once = cohort(200, signal=0.6, partition=labels(develop=100, test=100))
    rows = np.concatenate([np.arange(100), np.tile(np.arange(100, 200), 4)])
    often = replace(
        once,
        x=once.x[rows],
        outcome=once.outcome.rows(rows),
        groups=rows,
        partition=labels(develop=100, test=400),
    )
    for metric in ("auc", "average_precision", {"cost": 3}):
        first, second = (
            judged(tmp_path / name, each, validation=TEST_SET, metric=metric)[1].winner
            for name, each in (("once", once), ("often", often))
        )
        assert limits(second.score) == approx(limits(first.score), abs=0.01)
        assert second.score_method.startswith("clustered")


def test_jackknife_of_accuracy_is_the_binomial_error(tmp_path):
    made = cohort(200, partition=labels(develop=100, test=100))
    score = judged(tmp_path, made, validation=TEST_SET, metric="accuracy")[1].winner.score
    error = np.sqrt(score.estimate * (1 - score.estimate) / 99)
    assert score.estimate - score.low == approx(1.959964 * error)


def test_cost_chooses_the_cheapest_and_logistic_regression_gets_the_same_cut(tmp_path):
    resampling = ["none", {"threshold": {"ratio": 10}}]
    comparison, found = judged(tmp_path, cohort(), resampling=resampling, metric={"cost": 10})
    moved = cell(comparison, "none + logistic + threshold(ratio=10)")
    counts = moved.record.metrics
    assert found.winner.cell is moved
    assert found.winner.score.estimate == approx((10 * counts["fn"] + counts["fp"]) / 200)
    assert found.winner.auc.estimate == approx(counts["auc"])
    assert found.rivals.rivals[0].score_difference.estimate == 0


@pytest.mark.parametrize("metric", ["log_loss", "mcc", "f1", "brier", "g_mean"])
def test_nested_score_of_a_constant_pick_is_its_leaderboard_score(tmp_path, metric):
    winner = judged(tmp_path, cohort(signal=2), classifiers=["majority", "logistic"], metric=metric)[1].winner
    assert winner.cell.cell.classifier.name == "logistic"
    assert winner.score.low < winner.score.estimate == approx(winner.cell.record.metrics[metric])


def test_a_cell_whose_metric_is_undefined_cannot_win(tmp_path):
    found = judged(tmp_path, cohort(), classifiers=["svm_linear", "majority"], metric="brier")[1]
    assert [pick.cell.cell.classifier.name for pick in found.winner.picks] == ["majority"]
    assert found.winner.candidates == 1
    found = judged(tmp_path, cohort(), classifiers=["svm_linear"], metric="brier")[1]
    assert "brier is undefined" in found.winner.reason


def test_ties_go_to_the_simpler_pipeline_and_perfection_is_not_certain(tmp_path):
    made = cohort(60)
    made.x[:, 0] += 50 * made.y
    grid = {"classifiers": ["gaussian_nb", "logistic"], "resampling": ["oversample", "threshold", "none"]}
    winner = judged(tmp_path, made, selectors=[{"chi2": {"k": 1}}], **grid)[1].winner
    assert {winner.cell.cell.label, winner.picks[0].cell.cell.label} == {"chi2(k=1) + logistic + none"}
    assert winner.auc.estimate == winner.auc.high == 1 and winner.auc.low < 0.92


def test_without_nesting_nothing_naive_passes_for_an_estimate(tmp_path):
    found = judged(tmp_path, cohort(), resampling=["none", "smote"], validation={"nested": False})[1]
    assert found.winner.auc is found.winner.score is found.winner.roc is found.winner.beats_chance is None
    assert "nested: true" in found.rivals.reason and "nested: true" in found.risks.reason
    assert isinstance(found.resampling, ResamplingEffects)
    found = judged(tmp_path, cohort(), validation={"nested": False, "holdout": 0.3}, **GRID)[1]
    assert isinstance(found.winner, Unanswered)


def test_a_single_cell_needs_no_nesting(tmp_path):
    found = judged(tmp_path, cohort(), validation={"nested": False})[1]
    assert found.winner.auc.estimate == approx(found.winner.auc_naive)
    assert found.rivals.rivals[0].is_winner and not found.rivals.simpler


def test_as_published_scores_yield_no_winner(tmp_path):
    results = results_of(tmp_path, cohort())
    [comparison] = results.comparisons
    part = replace(comparison.part, protocol=replace(comparison.part.protocol, as_published=AsPublished()))
    assert "flaws" in verdict(replace(comparison, part=part), results.study).winner.reason


def test_a_test_set_without_events_has_a_winner_but_no_auc(tmp_path):
    made = cohort(220, partition=labels(develop=200, test=20))
    made.y[200:] = 0
    found = judged(tmp_path, made, validation=TEST_SET, resampling=["none", "smote"], **GRID)[1]
    assert found.winner.auc is None and "both outcomes" in found.winner.why_no_estimate
    assert isinstance(found.resampling, Unanswered)


def test_events_are_counted_per_parameter_in_the_development_rows(tmp_path):
    made = cohort(300, partition=labels(develop=200, test=100))
    made.x[:, 5] = np.arange(300) % 4
    nominal = replace(made.columns[5], kind="nominal", levels=tuple("abcd"))
    events = judged(tmp_path, replace(made, columns=(*made.columns[:5], nominal)), validation=TEST_SET)[
        1
    ].events
    assert events.size.per_parameter == made.y[:200].sum() / 8
    assert (events.test_events, events.too_few_to_choose) == (made.y[200:].sum(), True)

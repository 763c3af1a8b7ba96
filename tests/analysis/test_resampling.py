import numpy as np
import pytest
from pytest import approx

from cohortbench.analysis.predicted import corrected_risks
from tests.analysis.plain import corrected_t_test
from tests.analysis.studies import TEST_SET, cell, cohort, judged, labels


def test_prevalence_correction_by_hand():
    risks, fitted = np.array([0.5, 0.8, 0, 1, 1]), np.array([0.5, 0.5, 0.5, 0.5, 1])
    assert corrected_risks(risks, fitted, np.full(5, 0.2)) == approx([0.2, 0.5, 0, 1, 0.2])


@pytest.mark.parametrize("validation", [{}, TEST_SET])
def test_weighting_gains_nothing_over_a_moved_threshold(tmp_path, validation):
    made = cohort(1600, level=-2.5, partition=labels(develop=800, test=800) if validation else None)
    resampling = ["class_weight", {"threshold": {"ratio": 5}}]
    comparison, found = judged(tmp_path, made, resampling=resampling, validation=validation)
    [effect] = found.resampling.effects
    [at] = effect.risks.costs
    moved, weighted = (
        cell(comparison, f"none + logistic + {name}").record.metrics
        for name in ("threshold(ratio=5)", "class_weight")
    )
    rows = found.events.test_rows
    assert at.cost.without_method == approx((5 * moved["fn"] + moved["fp"]) / rows)
    assert at.cost_as_fitted == approx((5 * weighted["fn"] + weighted["fp"]) / rows)
    assert at.net_benefit_unresampled == approx((moved["tp"] - moved["fp"] / 5) / rows)
    assert at.cost.difference.low < 0 < at.cost.difference.high < 0.1
    assert effect.risks.as_fitted.intercept < -1.5
    assert effect.risks.corrected.intercept == approx(effect.risks.unresampled.intercept, abs=0.1)


def test_every_pair_counts_and_margins_count_for_auc_alone(tmp_path):
    classifiers = ["logistic", "svm_linear", "knn"]
    resampling = ["none", "undersample", "rose"]
    comparison, found = judged(
        tmp_path,
        cohort(),
        classifiers=[*classifiers, "majority"],
        resampling=resampling,
        validation={"nested": False},
    )
    resampled, unresampled = (
        np.mean(
            [
                [f.metrics["auc"] for f in cell(comparison, f"none + {c} + {name}").record.folds]
                for c in classifiers
            ],
            axis=0,
        )
        for name in ("undersample", "none")
    )
    effect = found.resampling.effects[0]
    assert (effect.pairs, effect.risks.pairs) == (3, 2)
    assert vars(effect.auc.difference) == approx(vars(corrected_t_test(resampled, unresampled, 1 / 4)))
    assert effect.auc.p_holm >= effect.auc.difference.p
    assert [each.ratio for each in effect.risks.costs] == [10, 50, 100, 150, 200]


def test_metacost_that_relabels_everyone_costs_what_treating_everyone_does(tmp_path):
    found = judged(tmp_path, cohort(signal=0.3), resampling=[{"metacost": {"ratio": 1000}}])[1]
    risks = found.resampling.effects[0].risks
    assert risks.costs[0].cost_as_fitted == approx(risks.costs[0].treat_all)
    assert risks.corrected.mean_risk == approx(found.resampling.prevalence, abs=0.001)


def test_a_grid_that_cannot_answer_says_why(tmp_path):
    found = judged(tmp_path, cohort())[1]
    assert "resampled" in found.resampling.reason and "selector" in found.selection.reason
    found = judged(tmp_path, cohort(), classifiers=["knn"], resampling=["smote"])[1]
    assert "Add `none`" in found.resampling.reason

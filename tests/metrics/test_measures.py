import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn import metrics as sk

from cohortbench.metrics.measures import by_repeat, measure, metrics, overall, stacked
from cohortbench.specs.metrics import MEASURED


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_every_metric_equals_scikit_learns_with_and_without_ties(seed, decimals):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(60) < 20).astype(np.int64)
    risk = (0.2 * y + 0.8 * random.random(60)).round(decimals)
    called = risk > 0.5
    tn, fp, fn, tp = sk.confusion_matrix(y, called).ravel()
    assert metrics(measure(y, risk, 0.5, True)) == pytest.approx(
        {
            "auc": sk.roc_auc_score(y, risk),
            "average_precision": sk.average_precision_score(y, risk),
            "log_loss": sk.log_loss(y, risk),
            "brier": sk.brier_score_loss(y, risk),
            "accuracy": sk.accuracy_score(y, called),
            "balanced_accuracy": sk.balanced_accuracy_score(y, called),
            "sensitivity": sk.recall_score(y, called),
            "specificity": sk.recall_score(y, called, pos_label=0),
            "precision": sk.precision_score(y, called),
            "npv": sk.precision_score(y, called, pos_label=0),
            "f1": sk.f1_score(y, called),
            "g_mean": geometric_mean_score(y, called, average="binary"),
            "mcc": sk.matthews_corrcoef(y, called),
            **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
        }
    )


@given(st.integers(0, 10**6))
def test_a_whole_weight_counts_as_so_many_rows(seed):
    random = np.random.default_rng(seed)
    y, weights = random.permutation(np.arange(40) < 15).astype(np.int64), random.integers(1, 4, 40)
    risk = (0.2 * y + 0.8 * random.random(40)).round(1)
    repeated = measure(np.repeat(y, weights), np.repeat(risk, weights), 0.5, True)
    assert measure(y, risk, 0.5, True, weights.astype(float)) == pytest.approx(repeated)


def test_counts_are_pooled_within_a_repeat_and_auc_is_averaged_over_folds():
    rows = [[1, 0, 0, 9, 1.0, 1, 0, 0], [0, 3, 3, 4, 0.5, 1, 0, 0]] * 2
    folds = stacked(dict(zip(MEASURED, row, strict=True)) for row in rows)
    values, undefined = overall(by_repeat(folds, np.array([0, 0, 1, 1])))
    assert (values["sensitivity"], values["precision"], values["auc"], values["fn"]) == (0.25, 0.25, 0.75, 3)
    assert undefined == {}


def test_an_undefined_metric_is_none_with_a_reason():
    fold = measure(np.array([0, 1, 0]), np.full(3, 0.1), 0.5, True)
    values, undefined = overall(by_repeat(stacked([fold]), np.array([0])))
    assert (values["precision"], values["mcc"], values["f1"], values["auc"]) == (None, None, 0, 0.5)
    assert undefined["precision"] == "no event was predicted"

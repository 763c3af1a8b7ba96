"""`coef_` and `feature_importances_`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

import cohortbench
from tests.support import mixed_table

TABLE = mixed_table(300)


@pytest.mark.parametrize("positive", [0, 1])
def test_coefficients_are_in_original_units_against_the_first_level(patients, positive):
    frame, y = patients
    frame = frame[["age<65", "ward", "créatinine"]].dropna().astype({"créatinine": float})
    y = y[frame.index]
    fitted = cohortbench.classifier("logistic", c=1e8, positive=positive).fit(frame, y)
    design = pd.get_dummies(frame, prefix_sep=" = ", drop_first=True)
    peer = LogisticRegression(C=1e10, solver="newton-cholesky", tol=1e-12).fit(design, y)
    assert fitted.coef_.to_dict() == pytest.approx(dict(zip(design, peer.coef_[0], strict=True)), abs=1e-5)
    assert fitted.intercept_ == pytest.approx(peer.intercept_[0], abs=1e-5)


@pytest.mark.parametrize("name", ["elastic_net", "simple_logistic", "svm_linear"])
def test_coefficients_give_the_calibrated_risks(name):
    fitted = cohortbench.classifier(name, calibrate="platt").fit(TABLE.x, TABLE.y)
    assert list(fitted.coef_.index) == [f"x{at}" for at in range(TABLE.width)]
    log_odds = TABLE.x @ fitted.coef_ + fitted.intercept_
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(fitted.predict_proba(TABLE.x)[:, 1])


@pytest.mark.parametrize("name", ["additive", "cart", "random_forest", "xgboost"])
def test_importances_are_by_name_and_a_pickle_keeps_them_without_the_rows(patients, name):
    frame, y = patients
    fitted = cohortbench.classifier(name).fit(frame, y)
    stored = pickle.dumps(fitted)
    assert b"cohortbench.methods.table" not in stored
    assert list(fitted.feature_importances_.index) == list(frame)
    assert fitted.feature_importances_.idxmax() == "BP [mmHg]"
    pd.testing.assert_series_equal(pickle.loads(stored).feature_importances_, fitted.feature_importances_)
    assert len(fitted.fit(frame.iloc[:, :3], y).feature_importances_) == 3


def test_xgboosts_importances_are_its_total_gain():
    peer = XGBClassifier(importance_type="total_gain").fit(TABLE.x, TABLE.y)
    found = cohortbench.classifier("xgboost").fit(TABLE.x, TABLE.y).feature_importances_
    assert found.tolist() == pytest.approx(peer.feature_importances_.tolist(), abs=1e-5)


@pytest.mark.parametrize("name", ["logistic", "additive"])
def test_scikit_learn_can_select_by_them(name):
    chosen = SelectFromModel(cohortbench.classifier(name), max_features=2, threshold=-np.inf)
    assert chosen.fit(TABLE.x, TABLE.y).get_support(indices=True).tolist()[0] == 0


def test_they_are_absent_where_they_mean_nothing():
    with pytest.raises(NotFittedError):
        _ = cohortbench.classifier("logistic").coef_
    for name, options in [
        ("knn", {}),
        ("logistic_spline", {}),
        ("simple_logistic", {"calibrate": "isotonic"}),
    ]:
        fitted = cohortbench.classifier(name, **options).fit(TABLE.x, TABLE.y)
        assert not hasattr(fitted, "coef_")
        with pytest.raises(AttributeError, match="permutation_importance"):
            _ = fitted.feature_importances_

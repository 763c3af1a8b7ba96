"""The grid search that a researcher would write: python rival.py cohort.csv KEEP REPEATS [RATIO ...]."""

import sys

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import Pipeline
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.metaestimators import available_if
from xgboost import XGBClassifier


class MetaCost(ClassifierMixin, BaseEstimator):
    def __init__(self, estimator=None, ratio=10, bags=10):
        self.estimator, self.ratio, self.bags = estimator, ratio, bags

    def fit(self, x, y):
        self.classes_, random, risk = np.array([0, 1]), np.random.default_rng(0), np.zeros(len(y))
        for _ in range(self.bags):
            rows = random.integers(len(y), size=len(y))
            model = clone(self.estimator).fit(x[rows], y[rows])
            risk += model.predict_proba(x)[:, 1] if hasattr(model, "predict_proba") else model.predict(x)
        labels = (risk / self.bags > 1 / (1 + self.ratio)).astype(int)
        self.model_ = clone(self.estimator).fit(x, labels) if labels.min() < labels.max() else None
        return self

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, x):
        return self.model_.predict_proba(x) if self.model_ else np.full((len(x), 2), 0.5)

    @available_if(lambda self: not hasattr(self.estimator, "predict_proba"))
    def decision_function(self, x):
        return self.model_.decision_function(x) if self.model_ else np.zeros(len(x))


def cells(keep, ratios):
    """In the order of cohortbench's scores.csv."""
    selectors = [
        {},
        {"filter": [SelectKBest(chi2, k=keep)]},
        {"pca": [PCA(keep, svd_solver="full")], "rescale": [StandardScaler()]},
    ]
    classifiers = [
        LogisticRegression(),
        GaussianNB(),
        SVC(),
        RandomForestClassifier(100, random_state=0),
        XGBClassifier(n_jobs=1),
    ]
    samplers = ["passthrough", RandomOverSampler(shrinkage=1, random_state=0), SMOTE(random_state=0)]
    for selector in selectors:
        for classifier in classifiers:
            yield from (selector | {"sample": [sampler], "model": [classifier]} for sampler in samplers)
            yield from (selector | {"model": [MetaCost(classifier, ratio)]} for ratio in ratios)


if __name__ == "__main__":
    frame, (keep, repeats, *ratios) = pd.read_csv(sys.argv[1]), map(int, sys.argv[2:])
    steps = [
        ("impute", SimpleImputer(strategy="median")),
        ("filter", "passthrough"),
        ("scale", StandardScaler()),
    ]
    steps += [(name, "passthrough") for name in ("pca", "rescale", "sample")] + [("model", GaussianNB())]
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    search = GridSearchCV(
        Pipeline(steps),
        list(cells(keep, ratios)),
        scoring="roc_auc",
        cv=folds,
        n_jobs=2,
        refit=False,
        error_score="raise",
    )
    search.fit(frame.drop(columns="event").to_numpy(), frame["event"].to_numpy())
    pd.DataFrame({"auc": search.cv_results_["mean_test_score"]}).to_csv("rival.csv", index=False)

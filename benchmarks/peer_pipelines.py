"""Each method's work as a user would write it with other libraries, for `peers.py`.

Doubts go the peer's way: it takes an array where that is quicker, keeps its own stopping tolerance, and
learns medians only from a cohort that has blanks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn import dummy, ensemble, feature_selection, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, SplineTransformer, StandardScaler

from cohortbench.methods.selectors.paths import geometric_sizes

Options = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Split:
    train: pd.DataFrame
    y: np.ndarray
    test: pd.DataFrame

    @cached_property
    def levels(self) -> np.ndarray:
        return np.array([len(getattr(dtype, "categories", ())) for dtype in self.train.dtypes])

    @cached_property
    def blanks(self) -> bool:
        return bool(self.train.isna().any(axis=None) or self.test.isna().any(axis=None))


Peer = Callable[[Split, Options], object]


def preparation(split: Split, indicators: bool = True, drop: str | None = None) -> list:
    """Steps that fill blanks and make indicators. The median of a yes/no column is its mode."""
    median, mode = (
        [SimpleImputer(strategy=how)] if split.blanks else [] for how in ("median", "most_frequent")
    )
    several = np.flatnonzero(split.levels > 2)
    if not indicators or not len(several):
        return median
    encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore", drop=drop)
    rest = median[0] if median else "passthrough"
    return [make_column_transformer((make_pipeline(*mode, encoder), several), remainder=rest)]


def prepared(split: Split, *steps: Any, **how: Any) -> tuple[np.ndarray, np.ndarray]:
    train, test = (frame.to_numpy(np.float64) for frame in (split.train, split.test))
    for step in (*preparation(split, **how), *steps):
        train, test = step.fit_transform(train, split.y), step.transform(test)
    return train, test


def predicted(split: Split, *steps: Any) -> np.ndarray:
    """A classifier must be ready for blanks in new rows. Means are the quickest fill to learn."""
    train, test = prepared(split, *([] if split.blanks else [SimpleImputer()]), *steps[:-1])
    return steps[-1].fit(train, split.y).predict(test)


def forest(options: Options) -> Any:
    return ensemble.RandomForestClassifier(options["trees"], random_state=0)


def best(model: Any, count: int) -> Any:
    return feature_selection.SelectFromModel(model, max_features=count, threshold=-np.inf)


def chi2(split: Split, options: Options) -> object:
    return prepared(split, feature_selection.SelectPercentile(feature_selection.chi2, percentile=50))


def fast_chi2(split: Split, options: Options) -> object:
    import fast_select

    return prepared(split, feature_selection.SelectPercentile(fast_select.chi2, percentile=50))


def relieff(split: Split, options: Options) -> object:
    from fast_select import ReliefF

    ranker = ReliefF(0.5, n_neighbors=options["neighbours"], backend="cpu", n_jobs=1)
    return prepared(split, ranker, indicators=False)


def pca(split: Split, options: Options) -> object:
    return prepared(split, StandardScaler(), PCA(0.95))


def importance(split: Split, options: Options) -> object:
    return prepared(split, best(forest(options["classifier"].options), len(split.levels) // 2))


def rfe(split: Split, options: Options) -> object:
    """`RFE` takes even steps, so the same falling sizes are spelled out."""
    judge, sizes = options["classifier"], geometric_sizes(options["k"], len(split.levels), options["sizes"])
    if judge.name == "logistic":
        return prepared(split, StandardScaler(), *(best(LogisticRegression(), size) for size in sizes[1:]))
    return prepared(split, *(best(forest(judge.options), size) for size in sizes[1:]))


def boruta(split: Split, options: Options) -> object:
    from boruta import BorutaPy

    train, test = prepared(split, indicators=False)
    search = BorutaPy(
        forest(options), options["trees"], alpha=options["p"], two_step=False, max_iter=options["runs"]
    )
    return test[:, search.fit(train, split.y).support_]


def cluster(split: Split, options: Options) -> object:
    train, test = prepared(split)
    association = np.abs(np.corrcoef(train, split.y, rowvar=False))
    distances = np.nan_to_num(1 - squareform(association[:-1, :-1], checks=False), nan=1.0)
    clusters = fcluster(linkage(distances, "average"), train.shape[1] // 2, "maxclust")
    order = np.argsort(-association[-1, :-1])
    return test[:, order[np.unique(clusters[order], return_index=True)[1]]]


def sequential(direction: str, split: Split, options: Options) -> object:
    search = feature_selection.SequentialFeatureSelector(
        LogisticRegression(), n_features_to_select=options["k"], direction=direction, scoring="roc_auc"
    )
    return prepared(split, StandardScaler(), search, indicators=False)


def mlxtend_sequential(direction: str, split: Split, options: Options) -> object:
    from mlxtend.feature_selection import SequentialFeatureSelector

    search = SequentialFeatureSelector(
        LogisticRegression(), options["k"], forward=direction == "forward", scoring="roc_auc"
    )
    return prepared(split, StandardScaler(), search, indicators=False)


def backward_wald(split: Split, options: Options) -> object:
    from statsmodels.discrete.discrete_model import Logit

    train, test = prepared(split, feature_selection.VarianceThreshold(), StandardScaler(), drop="first")
    # Logit fails on collinear columns.
    kept = np.flatnonzero(np.abs(np.linalg.qr(train, "r").diagonal()) > 1e-6)
    while len(kept):
        design = np.column_stack([train[:, kept], np.ones(len(train))])
        p = np.nan_to_num(Logit(split.y, design, check_rank=False).fit(disp=0).pvalues[:-1], nan=1.0)
        if p.max() <= options["alpha"]:
            break
        kept = np.delete(kept, p.argmax())
    return test[:, kept]


def majority(split: Split, options: Options) -> object:
    return dummy.DummyClassifier().fit(split.train, split.y).predict(split.test)


def logistic(solver: str, split: Split, options: Options) -> object:
    if solver == "newton-cholesky" and len(split.levels) > len(split.y):
        raise NotImplementedError
    return predicted(split, StandardScaler(), LogisticRegression(solver=solver))


def logistic_spline(split: Split, options: Options) -> object:
    """Quadratic B-splines with as many terms per column as our restricted cubic ones."""
    train, test = prepared(split)
    bent = np.flatnonzero(np.count_nonzero(np.diff(np.sort(train, axis=0), axis=0), axis=0) >= 9)
    splines = SplineTransformer(options["knots"] - 1, 2, knots="quantile", include_bias=False)
    terms = make_column_transformer((splines, bent), remainder="passthrough")
    return make_pipeline(terms, StandardScaler(), LogisticRegression()).fit(train, split.y).predict(test)


def elastic_net(split: Split, options: Options) -> object:
    c = 1 / (options["penalty"] * len(split.y))
    return predicted(
        split, StandardScaler(), LogisticRegression(C=c, l1_ratio=options["alpha"], solver="saga")
    )


def gaussian_nb(split: Split, options: Options) -> object:
    return predicted(split, StandardScaler(), naive_bayes.GaussianNB())


def knn(split: Split, options: Options) -> object:
    return predicted(split, StandardScaler(), neighbors.KNeighborsClassifier(options["k"]))


def liblinear(split: Split, options: Options) -> object:
    return predicted(split, MinMaxScaler(), svm.LinearSVC(loss="hinge", random_state=0))


def libsvm_linear(split: Split, options: Options) -> object:
    if len(split.y) > 5000:
        raise NotImplementedError
    return predicted(split, MinMaxScaler(), svm.SVC(kernel="linear"))


def svm_rbf(split: Split, options: Options) -> object:
    return predicted(split, StandardScaler(), svm.SVC())


def svm_poly(split: Split, options: Options) -> object:
    return predicted(split, MinMaxScaler(), svm.SVC(kernel="poly", degree=2, gamma=1, coef0=1))


def svm_puk(split: Split, options: Options) -> object:
    machine = svm.SVC(kernel=lambda a, b: 1 / (1 + 4 * euclidean_distances(a, b, squared=True)))
    return predicted(split, MinMaxScaler(), machine)


def cart(split: Split, options: Options) -> object:
    return predicted(split, tree.DecisionTreeClassifier(random_state=0))


def random_forest(split: Split, options: Options) -> object:
    return predicted(split, forest(options))


def xgboost(split: Split, options: Options) -> object:
    from xgboost import XGBClassifier

    return predicted(split, XGBClassifier(n_estimators=options["rounds"], n_jobs=1))


def adaboost(split: Split, options: Options) -> object:
    return predicted(split, ensemble.AdaBoostClassifier(n_estimators=options["rounds"]))


def _network(units: list[int], options: Options, **settings: Any) -> Any:
    epochs, rate = options["epochs"], options["rate"]
    return neural_network.MLPClassifier(
        units, alpha=0, max_iter=epochs, n_iter_no_change=epochs, learning_rate_init=rate, **settings
    )


def mlp(split: Split, options: Options) -> object:
    units = min(int(np.where(split.levels > 2, split.levels, 1).sum()) // 2 + 1, 100)
    by_row = {"solver": "sgd", "batch_size": 1, "momentum": options["momentum"], "nesterovs_momentum": False}
    return predicted(
        split, MinMaxScaler((-1, 1)), _network([units], options, activation="logistic", **by_row)
    )


def ann(split: Split, options: Options) -> object:
    units = [options["units"]] * options["layers"]
    return predicted(split, StandardScaler(), _network(units, options, batch_size=options["batch"]))


def _filled(split: Split) -> pd.DataFrame:
    if not split.blanks:
        return split.train
    x = SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(split.train.to_numpy(float))
    return pd.DataFrame(x, columns=split.train.columns)


def rose(split: Split, options: Options) -> object:
    from imblearn.over_sampling import RandomOverSampler

    return RandomOverSampler(shrinkage=1).fit_resample(_filled(split).astype(float), split.y)


def smote(split: Split, options: Options) -> object:
    from imblearn.over_sampling import SMOTE, SMOTENC

    nominal = np.flatnonzero(split.levels).tolist()
    return (SMOTENC(nominal) if nominal else SMOTE()).fit_resample(_filled(split), split.y)


def oversample(split: Split, options: Options) -> object:
    from imblearn.over_sampling import RandomOverSampler

    return RandomOverSampler().fit_resample(split.train, split.y)


def undersample(split: Split, options: Options) -> object:
    from imblearn.under_sampling import RandomUnderSampler

    return RandomUnderSampler().fit_resample(split.train, split.y)


def metacost(split: Split, options: Options) -> object:
    train, _ = prepared(split, StandardScaler())
    bags = ensemble.BaggingClassifier(LogisticRegression(), options["bags"]).fit(train, split.y)
    return bags.predict_proba(train)[:, 1] > 1 / (1 + options["ratio"])


def _directed(direction: str) -> dict[str, Peer]:
    return {"scikit-learn": partial(sequential, direction), "mlxtend": partial(mlxtend_sequential, direction)}


_SCIKIT_LEARN = (
    *(pca, importance, rfe, majority, logistic_spline, elastic_net, gaussian_nb, knn, svm_rbf, svm_poly),
    *(svm_puk, cart, random_forest, adaboost, mlp, ann, metacost),
)
# A peer raises NotImplementedError on a table for which nobody would choose it.
PEERS: dict[str, dict[str, Peer]] = {
    **{peer.__name__: {"scikit-learn": peer} for peer in _SCIKIT_LEARN},
    **{peer.__name__: {"imbalanced-learn": peer} for peer in (rose, smote, oversample, undersample)},
    "class_weight": {"imbalanced-learn": oversample},
    "chi2": {"scikit-learn": chi2, "fast-select": fast_chi2},
    "relieff": {"fast-select": relieff},
    "boruta": {"BorutaPy": boruta},
    "cluster": {"SciPy": cluster},
    "forward": _directed("forward"),
    "backward": _directed("backward"),
    "backward_p": {"statsmodels": backward_wald},
    "logistic": {f"scikit-learn {each}": partial(logistic, each) for each in ("lbfgs", "newton-cholesky")},
    "svm_linear": {"scikit-learn LinearSVC": liblinear, "scikit-learn SVC": libsvm_linear},
    "xgboost": {"XGBoost": xgboost},
}

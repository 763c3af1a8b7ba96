"""Specs of the trees, the ensembles and WEKA's naive Bayes."""

import math
from collections.abc import Mapping
from typing import Any

from cohortbench.specs.declare import Option, Spec, flag, number, whole

_DEPTH = whole(None, "Most splits on the way to a leaf; no limit by default")
_BALANCED = (
    "A nominal column becomes one indicator per level. Its scores are those of a cohort in which half have "
    "the event, so a saved model recalibrates them. A patient who weighs more for censoring is repeated."
)


def _forest_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    return 5e-4 + options["trees"] * 2.5e-9 * rows * math.log2(rows + 1) * math.sqrt(columns)


def _boosting_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    base = options["classifier"]
    each = 2e-4 + 5e-8 * rows * columns if isinstance(base, str) else base.seconds(rows, columns)
    return options["rounds"] * each


def _histogram_bytes(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    return 16.0 * min(2 ** options["depth"], rows / 12) * min(rows, 256) * columns


SPECS = (
    Spec(
        "random_forest",
        "classifiers.random_forest:RandomForest",
        "Averages full Gini trees, each grown on a bootstrap sample and trying a few columns per split.",
        source="Breiman (2001); scikit-learn's `RandomForestClassifier`",
        differences="500 trees, not 100. `min_leaf` counts a row as often as the bootstrap drew it. "
        "Importance is ranger's scaled permutation importance, not the fall in impurity.",
        options={
            "trees": whole(500, "Number of trees", high=100_000),
            "features": whole(
                "sqrt",
                "Columns tried per split, each indicator counting as one",
                words=("sqrt", "log2", "third", "all"),
            ),
            "min_leaf": whole(1, "Fewest rows in a leaf"),
            "depth": _DEPTH,
        },
        abilities=("probabilities", "weights", "counts"),
        grid={"features": ("sqrt", "third"), "min_leaf": (1, 5, 15)},
        seconds=_forest_seconds,
        memory=lambda rows, columns, options: 16.0 * options["trees"] * rows / options["min_leaf"],
    ),
    Spec(
        "balanced_forest",
        "classifiers.balanced:BalancedForest",
        "A random forest whose every tree is grown on as many rows of one outcome as of the other.",
        source="Chen, Liaw and Breiman (2004); runs imbalanced-learn's `BalancedRandomForestClassifier`",
        differences=_BALANCED,
        options={
            "trees": whole(100, "Number of trees", high=100_000),
            "min_leaf": whole(1, "Fewest rows in a leaf"),
            "depth": _DEPTH,
        },
        abilities=("probabilities", "balances"),
        twin="random_forest",
        grid={"min_leaf": (1, 5, 15)},
        imports=("sklearn", "imblearn"),
        seconds=lambda rows, columns, options: (
            2e-3 * options["trees"] + 2 * _forest_seconds(rows, columns, options)
        ),
        memory=lambda rows, columns, options: 100.0 * options["trees"] * rows / options["min_leaf"],
    ),
    Spec(
        "easy_ensemble",
        "classifiers.balanced:EasyEnsemble",
        "Averages sets of boosted stumps, each fitted to the rarer outcome's rows and as many others.",
        source="Liu, Wu and Zhou (2009); runs imbalanced-learn's `EasyEnsembleClassifier`",
        differences=_BALANCED,
        options={
            "bags": whole(10, "Balanced samples (`n_estimators`)", high=10_000),
            "rounds": whole(50, "Most rounds of AdaBoost on each", high=10_000),
        },
        abilities=("probabilities", "balances"),
        twin="adaboost",
        grid={"rounds": (10, 50)},
        imports=("sklearn", "imblearn"),
        seconds=lambda rows, columns, options: (
            options["bags"] * options["rounds"] * (1.2e-3 + 2e-8 * rows * columns)
        ),
    ),
    Spec(
        "xgboost",
        "classifiers.xgboost:XGBoost",
        "Gradient-boosted trees.",
        source="Chen and Guestrin (2016); XGBoost's `XGBClassifier`",
        differences="A nominal column becomes one indicator per level.",
        options={
            "rounds": whole(100, "Number of trees (`n_estimators`)", high=100_000),
            "depth": whole(6, "Most splits on the way to a leaf (`max_depth`)", high=64),
            "rate": number(0.3, "Shrinkage of each tree (`learning_rate`)", high=1),
            "min_child_weight": number(1.0, "Least sum of second derivatives in a leaf", low=0),
            "subsample": number(1.0, "Share of rows per tree", high=1),
            "column_share": number(1.0, "Share of columns per tree (`colsample_bytree`)", high=1),
            "l2": number(1.0, "Ridge penalty on leaf values (`reg_lambda`)", low=0),
        },
        abilities=("probabilities", "weights", "counts", "codes", "missing", "reads_blanks"),
        grid={"depth": (2, 4, 6), "rate": (0.05, 0.3)},
        imports=("xgboost",),
        seconds=lambda rows, columns, options: (
            2e-3 + options["rounds"] * (1.5e-4 + columns * (3e-6 + 5e-9 * rows))
        ),
        memory=_histogram_bytes,
    ),
    Spec(
        "cart",
        "classifiers.cart:Cart",
        "One unpruned tree of binary Gini splits.",
        source="Breiman, Friedman, Olshen and Stone (1984); scikit-learn's `DecisionTreeClassifier`",
        differences="Equally good splits are chosen between by other random draws. With weights, a "
        "`min_leaf` above 1 counts weight, scaled so that the average row weighs 1.",
        options={"min_leaf": whole(1, "Fewest rows in a leaf"), "depth": _DEPTH},
        abilities=("probabilities", "weights", "counts"),
        complexity=7,
        grid={"depth": (3, 5, None), "min_leaf": (1, 5, 15)},
        seconds=lambda rows, columns, options: 3e-4 + 5e-9 * rows * math.log2(rows + 1) * columns,
    ),
    Spec(
        "naive_bayes",
        "classifiers.naive_bayes:NaiveBayes",
        "Naive Bayes with smoothed counts for nominal columns and a normal curve for numbers. Skips blanks.",
        source="John and Langley (1995); WEKA's `NaiveBayes`",
        abilities=("probabilities", "weights", "counts", "missing", "sums"),
        complexity=5,
        seconds=lambda rows, columns, options: 3e-4 + 5e-8 * rows * columns,
        encodes=False,
    ),
    Spec(
        "c45",
        "classifiers.c45:C45",
        "One tree with a branch per level, split by gain ratio and pruned by estimated errors. A blank "
        "goes down every branch in part.",
        source="Quinlan (1993); WEKA's J48",
        differences="None are known. Like J48, it does not part numbers that are within 0.00001 of each "
        "other, so give a column units in which its values differ by more.",
        options={
            "pruned": flag(True, "Prune the tree (false is J48's `-U`)"),
            "confidence": number(0.25, "Confidence for pruning: lower prunes more (`-C`)", high=0.5),
            "min_leaf": whole(2, "Least weight in at least two branches of a split (`-M`)"),
            "raising": flag(True, "Let pruning replace a subtree by its largest branch (false is `-S`)"),
        },
        abilities=("probabilities", "weights", "missing"),
        complexity=8,
        grid={"confidence": (0.1, 0.25, 0.5), "min_leaf": (2, 5, 15)},
        seconds=lambda rows, columns, options: 2e-4 + 1.5e-8 * rows * math.log2(rows + 1) * columns,
        encodes=False,
    ),
    Spec(
        "simple_logistic",
        "classifiers.simple_logistic:SimpleLogistic",
        "Logistic regression built by LogitBoost, one column per step, and stopped by five inner folds.",
        source="Landwehr, Hall and Frank (2005); WEKA's `SimpleLogistic`",
        differences="The inner folds keep each patient's rows together. A blank in an ordinal column gets "
        "the median, not the mean.",
        options={
            "iterations": whole(
                None, "A fixed number of steps, in place of the inner folds (`-I`)", high=100_000
            ),
            "max_iterations": whole(500, "Most steps that the inner folds try (`-M`)", high=100_000),
            "patience": whole(
                50, "Steps without a new lowest error before a fold stops (`-H`)", high=100_000
            ),
        },
        abilities=("probabilities", "weights", "missing"),
        complexity=3,
        grid={"iterations": (5, 15, 50, 150)},
        seconds=lambda rows, columns, options: (
            5e-4 + (options["iterations"] or 500) * rows * (1e-8 + 4e-10 * columns)
        ),
    ),
    Spec(
        "adaboost",
        "classifiers.adaboost:AdaBoost",
        "A weighted vote of one classifier, refitted with ever more weight on the rows that it gets wrong. A "
        "classifier that takes no weights gets rows drawn by weight.",
        source="Freund and Schapire (1996); WEKA's `AdaBoostM1`",
        differences="Over a classifier that gives margins, such as an SVM, the vote is a margin too.",
        options={
            "classifier": Option(
                "method",
                "stump",
                "What is boosted; a stump is a tree of one split",
                words=("stump",),
                axis="classifier",
            ),
            "rounds": whole(10, "Most rounds (`-I`)", high=10_000),
        },
        abilities=("probabilities", "weights", "missing", "reads_blanks"),
        grid={"rounds": (10, 30, 100)},
        seconds=_boosting_seconds,
        encodes=False,
    ),
)

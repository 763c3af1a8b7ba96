"""Specs of the classifiers that need no tuning, from which a study's model is recommended."""

from collections.abc import Mapping
from typing import Any

from cohortbench.specs.declare import Spec, flag, number, whole

_BENDS = {
    "bends": whole(4, "Most terms by which a number's effect may bend; large tables get fewer", low=0, high=9)
}


def _terms(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    return max(columns, min(columns * (1 + options["bends"] / 2), 1200, 7e7 / max(rows, 1)))


def _additive_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    terms = _terms(rows, columns, options)
    side = min(rows, terms)
    return 4e-3 + 3e-5 * terms + rows * (1e-6 + terms * (5e-8 + 2e-10 * side)) + 8e-10 * side**3


def _design_bytes(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    return 16.0 * rows * _terms(rows, columns, options)


SPECS = (
    Spec(
        "additive",
        "classifiers.additive:Additive",
        "Logistic regression in which each number has a smooth effect. The training rows decide how far each "
        "effect is shrunk and how much it bends, so it needs no tuning, and it is one equation.",
        source="Hastie and Tibshirani 1986; Wood 2011; Minka 2001",
        differences="Unlike R's mgcv, it shrinks straight terms too and averages over penalties. An effect "
        "is flat beyond the outer 0.5% of values, or the outer five patients. Importance is an effect's SD.",
        options=_BENDS,
        abilities=("probabilities", "risks", "weights", "codes"),
        complexity=4,
        grid={"bends": (0, 4)},
        seconds=_additive_seconds,
        memory=_design_bytes,
    ),
    Spec(
        "blend",
        "classifiers.blend:Blend",
        "The additive model, with any clear interactions, and boosted trees, averaged in log odds. Four "
        "inner folds stop the boosting, weigh the two and calibrate the result, so it needs no tuning.",
        differences="From 5,000 rows, the trees see only the 16 commonest levels of a column with over 64.",
        source="Wolpert 1992; Chen and Guestrin 2016",
        options=_BENDS,
        abilities=("probabilities", "risks", "weights", "codes"),
        grid={"bends": (0, 4)},
        imports=("xgboost",),
        seconds=lambda rows, columns, options: (
            4 * _additive_seconds(rows, columns, options) + 0.02 + rows * (2e-5 + 1e-6 * min(columns, 300))
        ),
        memory=lambda rows, columns, options: _design_bytes(rows, columns, options) + 50.0 * rows * columns,
    ),
    Spec(
        "cox",
        "survival.cox:Cox",
        "Cox regression on the whole follow-up, with the smooth, shrunken effects of `additive`. It gives "
        "the risk at the horizon; where events compete, from a model for each cause.",
        source="Cox 1972; Efron 1977; `coxph` of R's survival, and `CSC` of riskRegression",
        differences="With `shrink: false` the coefficients are those of `coxph`. Where events compete, "
        "the baseline is kept in 24 steps of time.",
        options=_BENDS
        | {"shrink": flag(True, "False gives plain maximum likelihood, with straight columns")},
        abilities=("probabilities", "risks"),
        outcomes=("follow-up",),
        complexity=4,
        grid={"bends": (0, 4)},
        seconds=lambda rows, columns, options: 2 * _additive_seconds(rows, columns, options),
        memory=lambda rows, columns, options: 2 * _design_bytes(rows, columns, options),
    ),
    Spec(
        "xgboost_cox",
        "survival.boosted:XGBoostCox",
        "Gradient-boosted trees on the whole follow-up, with a proportional hazard for each cause. It gives "
        "the risk at the horizon.",
        source="Chen and Guestrin 2016; XGBoost's objective `survival:cox`",
        differences="Shallow trees and a slow rate by default.",
        options={
            "rounds": whole(80, "Number of trees", high=100_000),
            "depth": whole(3, "Most splits on the way to a leaf", high=64),
            "rate": number(0.07, "Shrinkage of each tree", high=1),
            "subsample": number(0.7, "Share of rows per tree", high=1),
        },
        abilities=("probabilities",),
        outcomes=("follow-up",),
        grid={"depth": (2, 4), "rounds": (50, 150)},
        imports=("xgboost",),
        seconds=lambda rows, columns, options: (
            3e-3 + options["rounds"] * (1e-4 + rows * (5e-8 + 3e-9 * columns))
        ),
    ),
)

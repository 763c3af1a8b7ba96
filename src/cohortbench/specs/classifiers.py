"""Specs of the regressions, the support vector machines and the other classifiers without trees or layers."""

from collections.abc import Mapping
from typing import Any

from cohortbench.specs.declare import Option, Spec, number, whole, word

KERNEL_ROWS = 20_000
_RIDGE = number(1.0, "Inverse strength of the ridge penalty; 1e8 gives plain maximum likelihood", 1e-12)
_AS_SMO = "Blanks are filled by mean and mode, as in SMO. Margins differ a little, as SMO stops earlier."


def _svm_options(scale: str) -> dict[str, Option]:
    return {
        "c": number(1.0, "Cost of a margin violation", 1e-9, 1e6),
        "scale": word(scale, "Scale columns to [0, 1], or to mean 0 and SD 1", ("range", "standard")),
    }


def _gamma(default: float | str) -> Option:
    return number(
        default, "Kernel coefficient; `scale` is 1 / (columns × variance)", high=1000, words=("scale",)
    )


def _newton_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    return 2e-4 + rows * (5e-7 + 1e-8 * columns + 3e-10 * min(rows, columns) ** 2)


def _kernel_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    return 5e-4 + 1e-8 * rows * columns + rows**2 * (6e-9 + 3e-11 * columns)


SPECS = (
    Spec(
        "majority",
        "classifiers.majority:Majority",
        "Gives every patient the training prevalence, and so predicts the commoner outcome.",
        source="WEKA's ZeroR; scikit-learn's `DummyClassifier`",
        abilities=("probabilities", "risks", "weights", "counts", "missing", "ignores_columns"),
        complexity=0,
        seconds=lambda rows, columns, options: 5e-5,
        encodes=False,
    ),
    Spec(
        "logistic",
        "classifiers.logistic:Logistic",
        "Logistic regression with a ridge penalty, on standardised columns.",
        source="le Cessie and van Houwelingen 1992; scikit-learn's `LogisticRegression`",
        differences="Runs to convergence, where scikit-learn stops at a tolerance of 1e-4. WEKA's Logistic "
        "and R's glm have next to no penalty: set `c: 1e8`. Importance is the penalised fit's Wald |z|.",
        options={"c": _RIDGE},
        abilities=("probabilities", "risks", "weights", "counts", "codes"),
        complexity=1,
        grid={"c": (0.01, 0.1, 1.0, 10.0)},
        seconds=_newton_seconds,
    ),
    Spec(
        "logistic_spline",
        "classifiers.logistic_spline:SplineLogistic",
        "Ridge logistic regression in which numeric columns may bend, as restricted cubic splines.",
        source="Harrell 2015, Regression Modeling Strategies, section 2.4; `rcs` of R's rms package",
        differences="The spline terms are standardised and penalised like any column. A column with fewer "
        "than 10 distinct values, or with tied knots, stays linear. Small samples get the same quantiles.",
        options={"knots": whole(4, "Knots per column, at Harrell's quantiles", low=3, high=7), "c": _RIDGE},
        abilities=("probabilities", "risks", "weights", "counts"),
        complexity=4,
        grid={"knots": (3, 4), "c": (0.1, 1.0, 10.0)},
        seconds=lambda rows, columns, options: 3e-4 + _newton_seconds(rows, 2 * columns, options),
        memory=lambda rows, columns, options: 12.0 * options["knots"] * rows * columns,
    ),
    Spec(
        "elastic_net",
        "classifiers.elastic_net:ElasticNet",
        "Logistic regression with a mix of lasso and ridge penalties, which sets weak coefficients to 0.",
        source="Zou and Hastie 2005; Friedman, Hastie and Tibshirani 2010; R's glmnet",
        differences="Fits one penalty, not a path, to a tighter tolerance. A nominal column gets an "
        "indicator for every level. Class weights do not change the standardisation.",
        options={
            "alpha": number(0.5, "Share of the penalty that is lasso: 0 is ridge, 1 is lasso", 0, 1),
            "penalty": number(0.01, "Strength of the penalty: glmnet's lambda", 1e-8),
        },
        abilities=("probabilities", "risks", "weights", "counts"),
        complexity=2,
        grid={"alpha": (0.1, 0.5, 1.0), "penalty": (0.1, 0.03, 0.01, 0.003)},
        seconds=lambda rows, columns, options: 5e-4 + rows * (5e-7 + 6e-8 * columns),
    ),
    Spec(
        "gaussian_nb",
        "classifiers.gaussian_nb:GaussianNB",
        "Naive Bayes that takes every encoded column, indicators too, to be normal within each outcome.",
        source="scikit-learn's `GaussianNB`, on standardised columns",
        differences="None. A level seen with one outcome only has no variance in the other, which drives the "
        "risks to 0 or 1. With nominal columns prefer `naive_bayes`, WEKA's model, which counts levels.",
        options={"smoothing": number(1e-9, "Added to every variance of a standardised column", 1e-15)},
        abilities=("probabilities", "weights", "counts", "sums"),
        complexity=6,
        grid={"smoothing": (1e-9, 1e-3, 0.1, 1.0)},
    ),
    Spec(
        "knn",
        "classifiers.knn:Knn",
        "The share of events among the nearest training rows, on standardised columns.",
        source="Cover and Hart 1967; scikit-learn's `KNeighborsClassifier`",
        differences="Of rows at the same distance, the earlier one is taken.",
        options={"k": whole(5, "Neighbours that vote", high=1000)},
        abilities=("probabilities", "keeps_rows"),
        complexity=11,
        grid={"k": (5, 11, 21, 41)},
        seconds=lambda rows, columns, options: (
            3e-4 + 1e-8 * rows * columns + rows**2 * (2e-10 + 1.2e-11 * columns)
        ),
    ),
    Spec(
        "svm_linear",
        "classifiers.svm:LinearSvm",
        "A support vector machine with a linear kernel.",
        source="Cortes and Vapnik 1995; Platt 1998; WEKA's SMO",
        differences=_AS_SMO,
        options=_svm_options("range"),
        abilities=("weights", "counts", "missing"),
        complexity=9,
        grid={"c": (0.01, 0.1, 1.0, 10.0)},
        seconds=lambda rows, columns, options: 1e-3 + 3 * _newton_seconds(rows, columns, options),
    ),
    Spec(
        "svm_rbf",
        "classifiers.svm:RadialSvm",
        "A support vector machine with the kernel exp(-gamma |a - b|²).",
        source="Cortes and Vapnik 1995; scikit-learn's `SVC`, on standardised columns",
        differences="Margins agree with LIBSVM's to its stopping tolerance of 0.001.",
        options={**_svm_options("standard"), "gamma": _gamma("scale")},
        abilities=("weights", "counts", "keeps_rows"),
        grid={"c": (0.25, 1.0, 4.0), "gamma": ("scale", 0.01, 0.001)},
        max_rows=KERNEL_ROWS,
        seconds=_kernel_seconds,
    ),
    Spec(
        "svm_poly",
        "classifiers.svm:PolynomialSvm",
        "A support vector machine with the kernel (gamma a·b + offset) ^ degree.",
        source="Cortes and Vapnik 1995; WEKA's SMO with `PolyKernel -E 2 -L`",
        differences=_AS_SMO,
        options={
            **_svm_options("range"),
            "degree": whole(2, "Degree of the polynomial", high=5),
            "gamma": _gamma(1.0),
            "offset": number(1.0, "0 leaves out the terms of lower degree", 0, 1000),
        },
        abilities=("weights", "counts", "missing", "keeps_rows"),
        grid={"c": (0.01, 0.1, 1.0), "degree": (2, 3)},
        max_rows=KERNEL_ROWS,
        seconds=lambda rows, columns, options: (2 + rows / 1000) * _kernel_seconds(rows, columns, options),
    ),
    Spec(
        "svm_puk",
        "classifiers.svm:PearsonSvm",
        "A support vector machine with the Pearson VII universal kernel.",
        source="Üstün, Melssen and Buydens 2006; WEKA's SMO with `Puk`",
        differences=_AS_SMO,
        options={
            **_svm_options("range"),
            "omega": number(1.0, "Shape of the peak: 1 is Lorentzian, large values near Gaussian", 0.1, 1000),
            "sigma": number(1.0, "Width of the peak at half its height", 0.01),
        },
        abilities=("weights", "counts", "missing", "keeps_rows"),
        grid={"c": (1.0, 10.0), "sigma": (1.0, 3.0, 10.0)},
        max_rows=KERNEL_ROWS,
        seconds=_kernel_seconds,
    ),
    Spec(
        "lvq",
        "classifiers.lvq:Lvq",
        "Learning vector quantisation: the outcome of the nearest of a few learned prototypes.",
        source="Kohonen 1990; `lvqinit`, `olvq1` and `lvq1` of R's class package",
        differences="Columns are standardised, each outcome gets at least one prototype, and the default "
        "size is capped. R gives a class only; here the score is a margin from the distances to both.",
        options={
            "size": whole(None, "Prototypes; by default 0.4 per encoded column, 2 to 50", low=2, high=2000),
            "k": whole(5, "Prototypes start at rows that this many neighbours classify correctly", high=1000),
        },
        abilities=("weights", "keeps_rows"),
        complexity=10,
        grid={"size": (4, 8, 16, 32)},
        seconds=lambda rows, columns, options: 1e-3 + 4e-8 * rows * columns + 3e-5 * columns,
    ),
)

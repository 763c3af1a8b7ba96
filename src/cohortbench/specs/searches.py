"""Specs of the selectors that search among subsets of columns."""

import math
from collections.abc import Mapping
from typing import Any

from cohortbench.specs.declare import Option, Spec, method, methods, number, whole, word
from cohortbench.specs.selectors import MOST_PERMUTED, inner_seconds

MOST_FORWARD, MOST_BACKWARD, MOST_COEFFICIENTS = 1000, 200, 500

_SIZES = whole(10, "Sizes to try, in a geometric series", low=2)
_K = whole(None, "Columns to keep; by default the number with the best inner score")
_JUDGING = (
    "Each inner fold is resampled once, on all the columns, and a tuned classifier is tuned once. A forest "
    "without resampling is scored out of bag. The inner score chose the columns, so it flatters them."
)


def _wrapper(classifier: str) -> dict[str, Option]:
    return {
        "classifier": method("classifier", classifier, "The classifier that judges a subset", same=True),
        "resampling": method("resampling", "none", "Applied to the training rows of inner folds", same=True),
        "metric": word("auc", "What a subset is judged by", ("auc", "accuracy")),
        "folds": whole(5, "Inner folds", low=2),
    }


def _judging_seconds(subsets: float, rows: int, columns: float, options: Mapping[str, Any]) -> float:
    """Scoring so many subsets of about so many columns each."""
    classifier, resampling = options["classifier"], options["resampling"]
    name, resampled_by = getattr(classifier, "name", None), getattr(resampling, "name", None)
    if name and "sums" in classifier.spec.abilities and resampled_by != "metacost":
        each = 4e-7 * rows + (6e-4 if name == "gaussian_nb" else 0)  # which is fitted to each column in turn
        return options["folds"] * (1e-3 + columns * each / 2) + subsets * (
            3e-5 + 2e-8 * rows + 5e-8 * columns
        )
    if name is not None:
        classifier = classifier.candidates()[0]
        fit = classifier.spec.seconds(rows, math.ceil(columns), classifier.options)
    else:
        fit = inner_seconds(classifier, rows, math.ceil(columns))
    as_they_are = resampled_by and "leaves_rows" in resampling.spec.abilities
    fits = 1 if name == "random_forest" and as_they_are else options["folds"]
    return subsets * fits * (1e-4 + fit) * (11 if resampled_by == "metacost" else 1)


def _forward_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    steps = min(options["k"] or 5 + math.sqrt(rows) / 2, columns)
    subsets = steps * (columns - steps / 2) if columns <= MOST_FORWARD else 0
    return _judging_seconds(subsets, rows, steps / 2, options)


def _backward_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    if options["ranking"] is not None:
        ranking = inner_seconds(options["ranking"], rows, columns)
        return ranking + _judging_seconds(min(options["sizes"], columns), rows, columns / 3, options)
    subsets = max(columns**2 - (options["k"] or 1) ** 2, 2) / 2 if columns <= MOST_BACKWARD else 0
    return _judging_seconds(subsets, rows, 0.7 * columns, options)


def _rfe_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    sizes = min(options["sizes"], columns)
    if options["k"]:  # one ranking per size, and no size is scored
        return 2 * sizes * inner_seconds(options["classifier"], rows, math.ceil(columns / 3))
    return _judging_seconds(3 * sizes, rows, columns / 3, options)


def _genetic_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    subsets = min(0.8 * options["population"] * options["generations"], 2 ** min(columns, 40) / 4)
    return 1e-3 + _judging_seconds(subsets, rows, columns / 2, options)


def _boruta_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    tree = 5e-9 * rows * math.log2(rows + 1) * math.sqrt(columns)
    return 0.6 * options["runs"] * (5e-4 + 8e-8 * rows * columns + options["trees"] * tree)


def _chain_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    seconds = 0.0
    for step in options["steps"]:
        seconds += step.seconds(rows, columns)
        share = step.options.get("fraction") or (0.5 if "fraction" in step.options else 1)
        columns = min(columns, step.options.get("k") or math.ceil(share * columns))
    return seconds


SPECS = (
    Spec(
        "rfe",
        "selectors.rfe:Rfe",
        "Drops the least important columns and refits, again and again, then keeps the best size.",
        source="Guyon et al. 2002; caret's `rfe`; scikit-learn's `RFECV`",
        differences="Sizes fall geometrically. Each inner fold ranks the columns for itself; "
        "out of bag, one ranking serves. " + _JUDGING,
        options={**_wrapper("random_forest"), "k": _K, "sizes": _SIZES},
        abilities=("slow",),
        max_columns=MOST_PERMUTED,
        seconds=_rfe_seconds,
        encodes=False,
    ),
    Spec(
        "boruta",
        "selectors.boruta:Boruta",
        "Keeps every column that beats the best shuffled column in most of a series of random forests.",
        source="Kursa and Rudnicki 2010; R's `Boruta`",
        differences="The forest splits a nominal column one level against the rest, where ranger splits its "
        "codes. Runs stop as soon as the remaining ones could decide nothing. It may keep no column.",
        options={
            "trees": whole(500, "Trees in each forest", high=100_000),
            "runs": whole(100, "R's `maxRuns`: one more than the most forests", low=11, high=10_000),
            "p": number(0.01, "Level of the tests, before Bonferroni's correction", high=0.5),
            "tentative": word(
                "drop",
                "Undecided columns; `median` keeps those whose median importance beats the best shadow's",
                ("drop", "keep", "median"),
            ),
        },
        abilities=("slow",),
        seconds=_boruta_seconds,
        memory=lambda rows, columns, options: 40.0 * rows * columns,
    ),
    Spec(
        "genetic",
        "selectors.genetic:Genetic",
        "Breeds subsets of columns by tournament, one-point crossover and mutation, and keeps the fittest.",
        source="Siedlecki and Sklansky 1989",
        differences="The fittest subset always survives, and the smaller of two equals is the fitter. Past "
        "100 columns, the first subsets have about 50. Naive Bayes learns each column once, and any other "
        "classifier needs a fit per subset, which is hundreds of times slower. " + _JUDGING,
        options={
            **_wrapper("naive_bayes"),
            "population": whole(50, "Subsets in each generation", low=2, high=10_000),
            "generations": whole(40, "Generations, the random first one included"),
            "tournament": whole(3, "Subsets drawn to compete for each parenthood", high=10_000),
            "crossover": number(0.8, "Chance that two parents swap their tails", low=0, high=1),
            "mutation": number(None, "Chance that a column flips; 1 / columns by default", low=0, high=1),
        },
        abilities=("slow",),
        seconds=_genetic_seconds,
        memory=lambda rows, columns, options: 40.0 * rows * columns,
        encodes=False,
    ),
    Spec(
        "forward",
        "selectors.sequential:Forward",
        "Adds the column that most raises the inner score, one at a time, then keeps the best size.",
        source="Whitney 1971; scikit-learn's `SequentialFeatureSelector`",
        differences=f"Up to {MOST_FORWARD:,} columns. {_JUDGING}",
        options={
            **_wrapper("logistic"),
            "k": _K,
            "patience": whole(3, "Without `k`, stop after this many steps that bring no new best"),
        },
        abilities=("slow",),
        max_columns=MOST_FORWARD,
        seconds=_forward_seconds,
        encodes=False,
    ),
    Spec(
        "backward",
        "selectors.sequential:Backward",
        "Drops the column that is missed least, or the tail of a ranking, then keeps the best size.",
        source="Marill and Green 1963; scikit-learn's `SequentialFeatureSelector`",
        differences=f"Up to {MOST_BACKWARD} columns without a `ranking`. A ranking is made once, from the "
        f"training rows, and its own `k` is ignored. {_JUDGING}",
        options={
            **_wrapper("logistic"),
            "k": _K,
            "ranking": method("selector", None, "Drop columns in this ranker's order, at `sizes` sizes"),
            "sizes": _SIZES,
        },
        abilities=("slow",),
        max_columns=MOST_BACKWARD,
        seconds=_backward_seconds,
        encodes=False,
    ),
    Spec(
        "backward_p",
        "selectors.backward_p:BackwardP",
        "Drops the column with the largest p-value from a logistic regression until all are significant.",
        source="R's `glm` with `drop1`, or with the Wald tests of its `summary`",
        differences="A nominal column is tested whole. Where a column separates the outcomes, a likelihood "
        f"ratio replaces Wald's test. Up to {MOST_COEFFICIENTS} coefficients, and fewer than rows. "
        "It may keep no column. P-values after selection are too small to report as tests.",
        options={
            "alpha": number(0.05, "Largest p-value that stays", high=1),
            "test": word("likelihood_ratio", "The test of each column", ("likelihood_ratio", "wald")),
        },
        abilities=("slow",),
        max_columns=MOST_COEFFICIENTS,
        seconds=lambda rows, columns, options: (
            columns * (1e-3 + 6e-8 * rows * columns) if columns < min(rows, MOST_COEFFICIENTS) else 0.0
        ),
    ),
    Spec(
        "chain",
        "selectors.chain:Chain",
        "Runs selectors one after another, each on the columns that the one before kept.",
        source="Hamidi and Daraei 2018 (Relief, then a genetic search)",
        options={"steps": methods("selector", ["relieff", "genetic"], "The selectors, in order")},
        abilities=("missing",),
        seconds=_chain_seconds,
        encodes=False,
    ),
)

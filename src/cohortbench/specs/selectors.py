"""Specs of the selectors that look at the columns once: rankers, principal components and clusters."""

from typing import Any

from cohortbench.specs.declare import Spec, method, number, whole, word

MOST_PERMUTED, MOST_CLUSTERED = 1000, 10_000
HOW_MANY = {
    "k": whole(None, "Columns to keep; with neither this nor `fraction`, half of them"),
    "fraction": number(None, "Share of the columns to keep, rounded to the nearest column", high=1),
}
_TIES = "Columns with equal scores may come in another order than WEKA's."


def inner_seconds(inner: Any, rows: int, columns: int) -> float:
    """One fit of a method among the options, which may still be the word `same`."""
    return 1e-3 + 2e-7 * rows * columns if isinstance(inner, str) else inner.seconds(rows, columns)


SPECS = (
    Spec(
        "none",
        "selectors.everything:Everything",
        "Keeps every column.",
        abilities=("missing",),
        encodes=False,
    ),
    Spec(
        "chi2",
        "selectors.chi_squared:ChiSquared",
        "Ranks columns by Pearson's chi-squared against the outcome, after cutting numbers into intervals.",
        source="Liu and Setiono 1995; Fayyad and Irani 1993; WEKA's ChiSquaredAttributeEval",
        differences="`counts` is scikit-learn's `chi2`, which depends on a column's units. There a column "
        "with negative values is shifted to start at 0, and a nominal column adds up its indicators. "
        + _TIES,
        options={
            **HOW_MANY,
            "variant": word(
                "discretised", "WEKA's statistic, or scikit-learn's for counts", ("discretised", "counts")
            ),
            "first_code": whole(0, "For `counts`: 1 reads a binary column as 1 and 2, not as 0 and 1", low=0),
        },
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "missing"),
        seconds=lambda rows, columns, options: 2e-4 + 1.5e-8 * rows * columns,
        encodes=False,
    ),
    Spec(
        "info_gain",
        "selectors.information:InfoGain",
        "Ranks columns by the bits that they tell about the outcome, after cutting numbers into intervals.",
        source="Quinlan 1986; Fayyad and Irani 1993; WEKA's InfoGainAttributeEval",
        differences=_TIES,
        options=HOW_MANY,
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "missing"),
        seconds=lambda rows, columns, options: 2e-4 + 1.5e-8 * rows * columns,
        encodes=False,
    ),
    Spec(
        "symmetrical_uncertainty",
        "selectors.information:SymmetricalUncertainty",
        "Ranks columns by information gain relative to the entropies, so that many levels are no advantage.",
        source="Hall 1999; Fayyad and Irani 1993; WEKA's SymmetricalUncertAttributeEval",
        differences=_TIES,
        options=HOW_MANY,
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "missing"),
        seconds=lambda rows, columns, options: 2e-4 + 1.5e-8 * rows * columns,
        encodes=False,
    ),
    Spec(
        "relieff",
        "selectors.relieff:ReliefF",
        "Ranks columns by how they separate each patient from near neighbours with the other outcome.",
        source="Kononenko 1994; WEKA's ReliefFAttributeEval",
        differences="WEKA uses every row however many there are. " + _TIES,
        options={
            **HOW_MANY,
            "neighbours": whole(10, "Neighbours of each outcome"),
            "samples": whole(5000, "Past this many rows, a random sample looks for neighbours among all"),
        },
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "missing"),
        seconds=lambda rows, columns, options: (
            1e-3 + min(rows, options["samples"]) * (rows + 100) * (2e-10 * columns + 2e-9)
        ),
        encodes=False,
    ),
    Spec(
        "pca",
        "selectors.pca:Pca",
        "Replaces the columns by the leading principal components of their standardised indicators.",
        source="Hotelling 1933; scikit-learn's `StandardScaler` and `PCA`",
        differences="Components without variance are never kept, so there can be fewer than `k`.",
        options={
            "k": whole(None, "Components to keep"),
            "variance": number(None, "Share of the variance to keep; 0.95 without `k`", high=1),
        },
        abilities=("projects",),
        exclusive=("k", "variance"),
        seconds=lambda rows, columns, options: (
            3e-4 + rows * columns * (2e-8 + 1e-10 * min(rows, columns)) + 5e-10 * min(rows, columns) ** 3
        ),
    ),
    Spec(
        "importance",
        "selectors.importance:Importance",
        "Ranks columns by their importance to a fitted classifier.",
        source="Breiman 2001; caret's `varImp`",
        differences="A classifier without a measure of its own, such as a kernel SVM, is asked by shuffling "
        f"each column in five held-out folds (up to {MOST_PERMUTED:,} columns); caret ignores such a model "
        "and gives each column's own AUC. A nominal column has one score, not one per level.",
        options={
            **HOW_MANY,
            "classifier": method("classifier", "random_forest", "Whose importance to use", same=True),
        },
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "slow"),
        max_columns=MOST_PERMUTED,
        seconds=lambda rows, columns, options: 2 * inner_seconds(options["classifier"], rows, columns),
    ),
    Spec(
        "lvq",
        "selectors.lvq:LvqImportance",
        "Ranks columns by the held-out AUC that learning vector quantisation loses when they are shuffled.",
        source="Kohonen 1990; Breiman 2001",
        differences="caret's `varImp` for LVQ is each column's own AUC, whatever the model: that is "
        f"`variant: caret`, and the only one past {MOST_PERMUTED:,} columns.",
        options={
            **HOW_MANY,
            "variant": word("model", "Ask the fitted model, or do as caret does", ("model", "caret")),
            "size": whole(None, "Prototypes; by default as for the `lvq` classifier", low=2),
        },
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "slow"),
        max_columns=MOST_PERMUTED,
        seconds=lambda rows, columns, options: (
            0.01 + columns * (1e-3 + 1.5e-8 * max(rows, 1500) * columns)
            if options["variant"] == "model" and columns <= MOST_PERMUTED
            else 1e-3 + 2e-8 * rows * columns
        ),
    ),
    Spec(
        "cluster",
        "selectors.cluster:Cluster",
        "Clusters associated columns, and keeps from each cluster the one most associated with the outcome.",
        source="Hierarchical clustering, as R's `hclust` on 1 - |r|",
        differences="Nominal columns take part, by the correlation ratio or Cramér's V. A constant column is "
        f"never kept. Up to {MOST_CLUSTERED:,} columns.",
        options={
            **HOW_MANY,
            "correlation": number(None, "Cut the dendrogram at this association instead", high=1),
            "linkage": word("average", "Distance between clusters", ("average", "complete", "single")),
        },
        exclusive=(*HOW_MANY, "correlation"),
        max_columns=MOST_CLUSTERED,
        seconds=lambda rows, columns, options: (
            1e-3 + columns * (3e-8 * rows + columns * (5e-8 + 5e-11 * rows))
        ),
        memory=lambda rows, columns, options: 18.0 * min(columns, MOST_CLUSTERED) ** 2,
    ),
)

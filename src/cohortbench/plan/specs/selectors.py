"""Specs of the selectors that look at the columns once: rankers, principal components and clusters."""

from cohortbench.plan.specs.declare import Spec, number, whole, word

HOW_MANY = {
    "k": whole(None, "Columns to keep; with neither this nor `fraction`, half of them"),
    "fraction": number(None, "Share of the columns to keep, rounded to the nearest column", high=1),
}
_RANKER = ("selectors/ranker.py",)
_CROSSTABS = (*_RANKER, "selectors/discretisation.py")
_TIES = "Of columns with equal scores the earlier one is kept."

SPECS = (
    Spec("none", "selectors.everything:Everything", "Keeps every column.", abilities=("missing",)),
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
        },
        exclusive=tuple(HOW_MANY),
        abilities=("ranks", "missing"),
        uses=_CROSSTABS,
        seconds=lambda rows, columns, options: 3e-4 + 3e-8 * rows * columns,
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
        uses=_CROSSTABS,
        seconds=lambda rows, columns, options: 3e-4 + 3e-8 * rows * columns,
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
        uses=_CROSSTABS,
        seconds=lambda rows, columns, options: 3e-4 + 3e-8 * rows * columns,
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
        uses=_RANKER,
        seconds=lambda rows, columns, options: (
            1e-3 + min(rows, options["samples"]) * (rows + 100) * (4e-10 * columns + 2e-9)
        ),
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
        exclusive=("k", "variance"),
        seconds=lambda rows, columns, options: (
            3e-4 + rows * columns * (2e-8 + 1e-10 * min(rows, columns)) + 5e-10 * min(rows, columns) ** 3
        ),
    ),
)

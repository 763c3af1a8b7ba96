"""Specs of the ways of filling blanks. A study's `impute` names one."""

from cohortbench.specs.declare import Spec

_MODE = "A nominal column gets its commonest level."

SPECS = (
    Spec(
        "median",
        "imputation.typical:Median",
        f"Fills a number with the median of the training rows. {_MODE}",
        source="scikit-learn's `SimpleImputer`",
        differences="An ordinal column gets one of its own levels: the lower median.",
    ),
    Spec(
        "mean",
        "imputation.typical:Mean",
        f"Fills a number with the mean of the training rows. {_MODE}",
        source="WEKA's ReplaceMissingValues",
        differences="An ordinal column gets its lower median.",
    ),
    Spec(
        "mode",
        "imputation.typical:Mode",
        "Fills every column with its commonest value in the training rows.",
        source="scikit-learn's `SimpleImputer`",
    ),
    Spec(
        "none",
        "imputation.typical:WhereNeeded",
        "Hands blanks to the methods that take them, and fills in medians for the others.",
        abilities=("missing",),
    ),
)

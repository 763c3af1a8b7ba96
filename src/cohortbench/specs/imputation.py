"""Specs of the ways of filling blanks. A study's `impute` names one."""

from cohortbench.specs.declare import Spec

_MODE = "A nominal column gets its commonest level."

SPECS = (
    Spec(
        "draw",
        "imputation.draws:Draw",
        "Draws each blank at random, given the patient's other values and never the outcome, so that no "
        "model can learn where the blanks were. A prediction is the mean over 8 draws.",
        source="Hoff 2007, the Gaussian copula; Rubin 1987",
        differences="A training row gets one draw. Levels are linked to other columns in the order of their "
        "codes, and only the 300 columns with most blanks are linked at all.",
        seconds=lambda rows, columns, options: 1e-3 + 2e-7 * rows * columns,
    ),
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

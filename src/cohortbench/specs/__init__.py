"""The registry: every built-in method by axis and name. Imports no numerical library."""

from cohortbench.specs import (
    classifiers,
    imputation,
    networks,
    resampling,
    searches,
    selectors,
    smooth,
    tree_classifiers,
)
from cohortbench.specs.declare import Axis, Option, Spec, whole

REGISTRY: dict[Axis, dict[str, Spec]] = {
    "selector": {spec.name: spec for spec in (*selectors.SPECS, *searches.SPECS)},
    "classifier": {
        spec.name: spec
        for spec in (*smooth.SPECS, *classifiers.SPECS, *tree_classifiers.SPECS, *networks.SPECS)
    },
    "resampling": {spec.name: spec for spec in resampling.SPECS},
    "imputation": {spec.name: spec for spec in imputation.SPECS},
}

EVERY_CLASSIFIER = {
    "tune": Option(
        "grid",
        False,
        "Choose options by AUC in inner folds: true for the default grid, or a grid",
        target="tuning:best_candidate",
    ),
    "calibrate": Option(
        "word",
        "none",
        "Turn scores into risks, on held-out rows",
        words=("none", "platt", "isotonic"),
        target="calibration:calibrated",
    ),
    "inner_folds": whole(5, "Folds for `tune` and `calibrate`", low=2),
}

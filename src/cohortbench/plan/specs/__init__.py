"""The registry: every built-in method by axis and name."""

from cohortbench.plan.specs import classifiers, networks, resampling, searches, selectors, tree_classifiers
from cohortbench.plan.specs.declare import Axis, Option, Spec, whole, word

REGISTRY: dict[Axis, dict[str, Spec]] = {
    "selector": {spec.name: spec for spec in (*selectors.SPECS, *searches.SPECS)},
    "classifier": {
        spec.name: spec for spec in (*classifiers.SPECS, *tree_classifiers.SPECS, *networks.SPECS)
    },
    "resampling": {spec.name: spec for spec in resampling.SPECS},
}

EVERY_CLASSIFIER = {
    "tune": Option(
        "grid", False, "Choose options by AUC in inner folds: true for the default grid, or a grid"
    ),
    "calibrate": word("none", "Turn scores into risks, on held-out rows", ("none", "platt", "isotonic")),
    "inner_folds": whole(5, "Folds for `tune` and `calibrate`", low=2),
}

"""Specs of the classifiers that are not built from trees."""

from cohortbench.plan.specs.declare import Spec

SPECS = (
    Spec(
        "majority",
        "classifiers.majority:Majority",
        "Gives every patient the training prevalence, and so predicts the commoner outcome.",
        source="WEKA's ZeroR; scikit-learn's `DummyClassifier`",
        abilities=("probabilities", "weights", "counts", "missing"),
    ),
)

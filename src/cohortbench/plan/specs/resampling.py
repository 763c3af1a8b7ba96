"""Specs of the ways of handling imbalance."""

from cohortbench.plan.specs.declare import Spec

SPECS = (
    Spec("none", "resampling.untreated:Untreated", "Leaves the training rows alone.", abilities=("missing",)),
)

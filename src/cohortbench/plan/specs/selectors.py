"""Specs of the selectors."""

from cohortbench.plan.specs.declare import Spec

SPECS = (Spec("none", "selectors.everything:Everything", "Keeps every column.", abilities=("missing",)),)

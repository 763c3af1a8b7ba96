"""Specs of the trees and of the ensembles."""

from cohortbench.plan.specs.declare import Spec

SPECS: tuple[Spec, ...] = ()

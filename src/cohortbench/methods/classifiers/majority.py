"""The baseline that ignores every column."""

from dataclasses import dataclass

from cohortbench.methods.base import Classifier, Constant, Model
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Majority(Classifier):
    def fit(self, train: Table) -> Model:
        return Constant(train.prevalence)

"""No handling of imbalance."""

from dataclasses import dataclass

from cohortbench.methods.base import Classifier, Treatment
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Untreated(Treatment):
    def prepare(self, train: Table, classifier: Classifier) -> Table:
        return train

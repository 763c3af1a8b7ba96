"""No handling of imbalance."""

from dataclasses import dataclass

from cohortbench.methods.base import Classifier, Resampling
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class NoResampling(Resampling):
    def prepare(self, train: Table, classifier: Classifier) -> Table:
        return train

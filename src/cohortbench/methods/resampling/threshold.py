"""Moving the cut-off instead of changing the model."""

from dataclasses import dataclass

from cohortbench.methods.base import Classifier, Resampling, Skip
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Threshold(Resampling):
    """Predicts the event wherever that has the lower expected cost (Elkan 2001)."""

    ratio: float

    def cut(self, probabilities: bool) -> float:
        if not probabilities:
            raise Skip(
                "threshold needs probabilities, and this classifier gives margins. "
                "Add `calibrate: platt` to the classifier's options."
            )
        return 1 / (1 + self.ratio)

    def prepare(self, train: Table, classifier: Classifier) -> Table:
        return train

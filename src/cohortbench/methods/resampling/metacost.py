"""Making any classifier cost-sensitive by relabelling its training rows."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Resampling
from cohortbench.methods.sharing import shared, sharing
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class MetaCost(Resampling):
    """MetaCost (Domingos 1999). As in WEKA, bags are as large as the table and every bag judges every row."""

    ratio: float
    bags: int
    votes: str

    def prepare(self, train: Table, classifier: Classifier) -> Table:
        scores, votes = bagged(train, classifier, self.bags)
        support = scores if self.votes == "auto" and classifier.can("probabilities") else votes
        # Calling the row a non-event costs `ratio` times its risk; calling it an event, 1 minus its risk.
        return train.relabelled(self.ratio * support > self.bags - support)


@shared
def bagged(train: Table, classifier: Classifier, bags: int) -> tuple[Floats, Floats]:
    """For each row, the sum of the bags' scores, and the number of bags that predict the event."""
    scores, votes = np.zeros(len(train)), np.zeros(len(train))
    with sharing(None):  # nobody will ask for a bag or its model again
        for number in range(bags):
            rows = bag(train, number, classifier.can("counts"))
            if rows.y.min() == rows.y.max():
                # Fitting would warn that "the model" is constant, which is not true of the final one.
                scores += rows.y[0]
                votes += rows.y[0]
                continue
            score = stages.fit_and_score(rows, classifier, train.x)
            scores += score
            votes += score > classifier.cut
    return scores, votes


def bag(train: Table, number: int, as_counts: bool) -> Table:
    """A bootstrap sample. Written as counts it has only 63% as many rows, and so is quicker to fit."""
    purpose = f"bag {number}"
    drawn = np.sort(train.random(f"rows of {purpose}").integers(len(train), size=len(train)))
    if not as_counts or train.weights is not None:
        return train.copies(drawn, purpose)
    distinct, counts = np.unique(drawn, return_counts=True)
    return replace(train.rows(distinct, purpose), weights=counts.astype(np.float64), counted=True)

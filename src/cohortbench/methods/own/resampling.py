"""A user's own sampler."""

from dataclasses import dataclass

import numpy as np

from cohortbench.errors import UserError
from cohortbench.methods.base import Sampler
from cohortbench.methods.encoding import encode
from cohortbench.methods.own.loading import Own, dense
from cohortbench.methods.resampling.decoding import as_patients
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class OwnResampling(Own, Sampler):
    """Gets indicators and standardised numbers, on which distances mean something."""

    def resample(self, train: Table) -> Table:
        z = encode(train)[1]
        # Copies, because other cells share these arrays and the class may write to them.
        rows, labels = self.estimator(train).fit_resample(z.copy(), train.y.copy())[:2]
        rows, labels = dense(rows), np.asarray(labels).ravel()
        shaped = len(labels) and rows.shape == (len(labels), z.shape[1])
        if not (shaped and np.isin(labels, (0, 1)).all() and np.isfinite(rows).all()):
            raise UserError(
                f"{self.name}: fit_resample must return rows of the {z.shape[1]} columns that it was given, "
                "without blanks, and a label of 0 or 1 for each."
            )
        return as_patients(rows, labels, train)

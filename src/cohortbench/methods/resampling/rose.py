"""Random over-sampling examples: a smoothed bootstrap."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.methods.base import Sampler
from cohortbench.methods.resampling.counting import rare_and_common
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Rose(Sampler):
    """ROSE (Menardi and Torelli 2014), as in the R package.

    A new row picks an outcome, then a patient with that outcome, and adds independent normal noise to the
    patient's numeric columns. Nothing is rounded or clipped. Unlike in R, ordinal columns get no noise.
    """

    share: float
    rows: int | None
    smoothing: float

    def resample(self, train: Table) -> Table:
        rare, common = rare_and_common(train)
        numeric = ~(train.nominal | train.ordinal)
        if len(rare) == 1 and numeric.any():
            note("ROSE copied a patient without noise, as no other in the training split had that outcome.")
        random, size = train.random("rose"), self.rows or len(train)
        of_common = size - min(max(random.binomial(size, self.share), 1), size - 1)
        sources = [random.choice(common, of_common), random.choice(rare, size - of_common)]
        sample = train.copies(np.concatenate(sources))
        noise = random.standard_normal((size, np.count_nonzero(numeric)))
        noise[:of_common] *= self.smoothing * bandwidths(train.x[common], numeric)
        noise[of_common:] *= self.smoothing * bandwidths(train.x[rare], numeric)
        x = sample.x  # a fresh copy, which nothing shares yet
        x[:, slice(None) if numeric.all() else numeric] += noise
        return replace(sample, x=x)


def bandwidths(x: Floats, numeric: Flags) -> Floats:
    """The SD of the noise in each numeric column, for the rows of one outcome: Silverman's rule."""
    rows, columns = len(x), np.count_nonzero(numeric)
    if rows < 2:
        return np.zeros(columns)
    values = x.compress(numeric, axis=1)
    # Measured from the first row, a constant column has an SD of exactly 0, and so stays constant.
    return (values - values[0]).std(axis=0, ddof=1) * (4 / ((columns + 2) * rows)) ** (1 / (columns + 4))

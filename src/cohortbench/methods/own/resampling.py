"""A user's own sampler."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.errors import UserError
from cohortbench.methods.base import Sampler
from cohortbench.methods.encoding import Encoder, encode
from cohortbench.methods.own.loading import Own, dense
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class OwnResampling(Own, Sampler):
    """Gets indicators and standardised numbers, on which distances mean something.

    Its rows are turned back into original columns with real levels. A synthetic row takes the group and
    the weight of the nearest patient with its outcome.
    """

    def resample(self, train: Table) -> Table:
        encoder, z = encode(train)
        # Copies, because other cells share these arrays and the class may write to them.
        rows, labels = self.estimator(train).fit_resample(z.copy(), train.y.copy())[:2]
        rows, labels = dense(rows), np.asarray(labels).ravel()
        shaped = len(labels) and rows.shape == (len(labels), z.shape[1])
        if not (shaped and np.isin(labels, (0, 1)).all() and np.isfinite(rows).all()):
            raise UserError(
                f"{self.name}: fit_resample must return rows of the {z.shape[1]} columns that it was given, "
                "without blanks, and a label of 0 or 1 for each."
            )
        source, synthetic = _sources(rows, labels, z, train.y)
        sample = train.copies(source)
        x = sample.x  # a fresh copy, which nothing shares yet
        x[synthetic] = _decoded(rows[synthetic], encoder, train)
        return replace(sample, x=x).relabelled(labels)


def _sources(rows: Floats, labels: Ints, z: Floats, y: Ints) -> tuple[Ints, Flags]:
    """The training row that each returned row is, or is nearest to, and which rows are new."""
    from sklearn.metrics import pairwise_distances_argmin

    alike: dict[bytes, list[int]] = {}
    for position, row in enumerate(np.column_stack([z, y])):
        alike.setdefault(row.tobytes(), []).append(position)
    source = np.full(len(rows), -1)
    for position, row in enumerate(np.column_stack([rows, labels])):
        # Patients with equal values take turns, so that each keeps their own group.
        if equals := alike.get(row.tobytes()):
            source[position] = equals.pop(0) if len(equals) > 1 else equals[0]
    synthetic = source < 0
    for outcome in (0, 1):
        made, real = np.flatnonzero(synthetic & (labels == outcome)), np.flatnonzero(y == outcome)
        if len(made):
            source[made] = real[pairwise_distances_argmin(rows[made], z[real])]
    return source, synthetic


def _decoded(rows: Floats, encoder: Encoder, train: Table) -> Floats:
    values = rows * encoder.spread + encoder.centre
    first = np.searchsorted(encoder.source, np.arange(train.width))
    x = values[:, first]
    for column in np.flatnonzero(train.nominal | train.ordinal):
        seen = np.unique(train.x[:, column])
        if train.levels[column] > 2:
            x[:, column] = seen[values[:, first[column] + seen.astype(np.int64)].argmax(axis=1)]
        else:
            x[:, column] = seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, x[:, column])]
    return x

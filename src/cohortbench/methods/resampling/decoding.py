"""Turning what another library's sampler made of encoded rows back into patients."""

from dataclasses import replace

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.encoding import Encoder, encode
from cohortbench.methods.table import Table


def as_patients(rows: Floats, labels: Ints, train: Table) -> Table:
    """`rows` are in the columns of `encode(train)`. They come back in the original ones, with real levels.

    A synthetic row takes the group and the weight of the nearest patient with its outcome.
    """
    encoder, z = encode(train)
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
    two_valued = ((train.x == train.x.min(axis=0)) | (train.x == train.x.max(axis=0))).all(axis=0)
    for column in np.flatnonzero(train.nominal | train.ordinal | two_valued):
        seen = np.unique(train.x[:, column])
        if train.levels[column] > 2:
            x[:, column] = seen[values[:, first[column] + seen.astype(np.int64)].argmax(axis=1)]
        else:
            x[:, column] = seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, x[:, column])]
    return x

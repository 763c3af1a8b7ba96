"""Replacing each column's values by their ranks, once for all the Gini trees grown on a table."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.classifiers.tree_scoring import Array
from cohortbench.methods.encoding import encode
from cohortbench.methods.kernels import kernel
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Table

WORD = 64  # bits


@dataclass(frozen=True, eq=False)
class Ranked:
    """Encoded column j of row i is `values[j, ranks[j, i]]`, and its ranks lie below `spans[j]`.

    Clinical columns are mostly zeros. So for a span up to `WORD`, the rows of any other rank are also
    listed, in `listed[lists[j] : lists[j + 1]]`.
    """

    ranks: Array
    values: Floats
    spans: Ints
    listed: Array
    lists: Ints
    y: Ints


@shared
def ranked(train: Table) -> Ranked:
    columns = np.ascontiguousarray(encode(train, "none")[1].T)
    width, size = columns.shape
    # Narrow ranks stay in the processor's cache.
    ranks = np.empty((width, size), np.uint16 if size <= 1 << 16 else np.uint32)
    values, spans = np.empty((width, max(size, WORD))), np.empty(width, np.int64)
    values[:, :WORD] = np.arange(WORD)
    _copy_codes(columns, ranks, spans)
    others = np.flatnonzero(spans > WORD)
    _rank(columns, others, columns[others].argsort(axis=1), ranks, values, spans)
    listed, lists = (
        np.empty(size * np.count_nonzero(spans <= WORD) + 1, np.uint32),
        np.zeros(width + 1, np.int64),
    )
    _list_rows(ranks, spans, listed, lists)
    return Ranked(ranks, values, spans, listed[: lists[-1]].copy(), lists, train.y)


@kernel
def _copy_codes(columns: Floats, ranks: Array, spans: Ints) -> None:
    """Small whole numbers serve as their own ranks, unsorted. Any other column gets a span above `WORD`."""
    for column in range(len(columns)):
        highest = 0
        for row in range(columns.shape[1]):
            value = columns[column, row]
            if not 0 <= value < WORD or value != int(value):
                highest = WORD
                break
            ranks[column, row], highest = int(value), max(highest, int(value))
        spans[column] = highest + 1


@kernel
def _rank(columns: Floats, which: Ints, orders: Ints, ranks: Array, values: Floats, spans: Ints) -> None:
    for line, column in enumerate(which):
        rank, last = 0, columns[column, orders[line, 0]]
        for row in orders[line]:
            rank += columns[column, row] > last
            last = values[column, rank] = columns[column, row]
            ranks[column, row] = rank
        spans[column] = rank + 1


@kernel
def _list_rows(ranks: Array, spans: Ints, listed: Array, lists: Ints) -> None:
    count = 0
    for column in range(len(ranks)):
        for row in range(ranks.shape[1] if spans[column] <= WORD else 0):
            listed[count] = row
            count += ranks[column, row] > 0
        lists[column + 1] = count

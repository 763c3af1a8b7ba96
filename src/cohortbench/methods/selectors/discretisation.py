"""Each column against the outcome as a table of counts, with numbers cut as by Fayyad and Irani (1993)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.kernels import kernel
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class Crosstabs:
    """Row i of `counts` has the non-events and events in one level or interval of column `column[i]`."""

    counts: Floats
    column: Ints
    outcomes: Floats
    width: int

    def by_column(self, values: Floats) -> Floats:
        """The sum of each column's values, or 0 for a column that does not divide the patients."""
        divides = np.bincount(self.column, minlength=self.width) > 1
        return np.where(divides, np.bincount(self.column, values, self.width), 0.0)


@shared
def crosstabs(train: Table) -> Crosstabs:
    """Patients with a blank keep their outcome and are shared among the column's values by frequency."""
    others, events = (np.ascontiguousarray(train.x[train.y == outcome].T) for outcome in (0, 1))
    others.sort(axis=1)
    events.sort(axis=1)
    found = np.array(_tabulate(others, events, train.nominal, -entr(np.arange(len(train) + 1.0))))
    column, counts = found[1:, 0], found[1:, 1:].astype(np.float64)
    outcomes = np.bincount(train.y, minlength=2).astype(np.float64)
    if train.has_blanks:
        known = np.column_stack([np.bincount(column, each, train.width) for each in counts.T])[column]
        counts += (counts.sum(axis=1) / known.sum(axis=1))[:, None] * (outcomes - known)
    return Crosstabs(counts, column, outcomes, train.width)


@kernel
def _tabulate(others: Floats, events: Floats, nominal: Flags, n_log_n: Floats) -> list[tuple[int, int, int]]:
    """(column, non-events, events) per interval, after one placeholder that gives the list its type."""
    found = [(0, 0, 0)]
    below = np.zeros((len(n_log_n), 2), dtype=np.int64)
    for column in range(len(nominal)):
        values = _accumulate(others[column], events[column], below)
        pending = [(0, values)]
        while values and pending:
            low, high = pending.pop()
            if nominal[column]:
                cut = low + 1 if high - low > 1 else 0
            else:
                cut = _accepted_cut(below, low, high, n_log_n)
            if cut:
                pending.append((cut, high))
                pending.append((low, cut))
            else:
                found.append((column, below[high, 0] - below[low, 0], below[high, 1] - below[low, 1]))
    return found


@kernel
def _accumulate(others: Floats, events: Floats, below: Ints) -> int:
    """Merge sorted values, blanks last: `below[v]` counts each outcome in the v lowest. Returns how many."""
    i = j = values = 0
    while True:
        more_others = i < len(others) and not np.isnan(others[i])
        more_events = j < len(events) and not np.isnan(events[j])
        if not (more_others or more_events):
            return values
        value = others[i] if more_others and not (more_events and events[j] < others[i]) else events[j]
        while i < len(others) and others[i] == value:
            i += 1
        while j < len(events) and events[j] == value:
            j += 1
        values += 1
        below[values, 0], below[values, 1] = i, j


@kernel
def _accepted_cut(below: Ints, low: int, high: int, n_log_n: Floats) -> int:
    """The cut that leaves least entropy, if it saves more than it takes to describe; otherwise 0."""
    others, events = below[high, 0] - below[low, 0], below[high, 1] - below[low, 1]
    if others == 0 or events == 0 or high - low < 2:
        return 0
    rows = others + events
    best, least = 0, np.inf
    for cut in range(low + 1, high):
        a, b = below[cut, 0] - below[low, 0], below[cut, 1] - below[low, 1]
        lower = n_log_n[a] + n_log_n[b] - n_log_n[a + b]
        both = lower + n_log_n[others - a] + n_log_n[events - b] - n_log_n[rows - a - b]
        left_over = -both / (rows * np.log(2.0))
        if left_over < least:
            best, least = cut, left_over
    a, b = below[best, 0] - below[low, 0], below[best, 1] - below[low, 1]
    before = _bits(others, events, n_log_n)
    # A side with one outcome has no entropy, so every entropy here is multiplied by two classes.
    classes = np.log2(7.0) - 2 * (before - _bits(a, b, n_log_n) - _bits(others - a, events - b, n_log_n))
    gain = before - least
    return best if gain > 0 and gain > (np.log2(high - low - 1.0) + classes) / rows else 0


@kernel
def _bits(others: int, events: int, n_log_n: Floats) -> float:
    rows = others + events
    return (n_log_n[rows] - n_log_n[others] - n_log_n[events]) / (rows * np.log(2.0))

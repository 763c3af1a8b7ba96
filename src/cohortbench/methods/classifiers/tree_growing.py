"""Growing binary Gini trees (Breiman et al. 1984) with exact splits, for `cart` and `random_forest`.

Each column is replaced by the ranks of its values once per table, so no node sorts anything: it adds its rows
into one slot per rank and reads the occupied slots in order. Weights are whole numbers, and a *mass* holds
two in one integer, so that one addition counts both: events in the high half, all rows in the low half.

Indices are cast to unsigned types in the inner loops, which spares Numba's test for a negative index.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from cohortbench.methods.classifiers.tree_scoring import Trees
from cohortbench.methods.encoding import encode
from cohortbench.methods.kernels import kernel
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Floats, Ints, Table

Array = NDArray[Any]
Weights = NDArray[np.int32]
MOST_WEIGHT = 1 << 30  # of one tree's rows together, so that a mass cannot overflow
_LOW = (1 << 32) - 1
_WORD = 64


@dataclass(frozen=True, eq=False)
class Ranked:
    """Encoded column j of row i is `values[j, ranks[j, i]]`, and its ranks lie below `spans[j]`."""

    ranks: NDArray[np.uint32]
    values: Floats
    spans: Ints


@shared
def ranked(train: Table) -> Ranked:
    z = encode(train, "none")[1]
    ranks, spans = np.empty(z.shape[::-1], uint32), np.empty(z.shape[1], int64)
    values = np.empty((z.shape[1], max(len(z), _WORD)))
    values[:, :_WORD] = np.arange(_WORD)
    _copy_codes(z, ranks, spans)
    others = np.flatnonzero(spans > _WORD)
    columns = z.T[others]
    _rank(columns, columns.argsort(axis=1), others, ranks, values, spans)
    return Ranked(ranks, values, spans)


def grow(
    train: Table, table: Ranked, weights: Weights, tries: int, depth: int | None, leaf: int, seed: int
) -> Trees:
    """One tree per row of `weights`, trying `tries` columns at each split. No leaf weighs less than `leaf`."""
    room = 2 * np.count_nonzero(weights)
    nodes = np.empty(room, uint32), np.empty(room), np.empty(room, uint32)
    starts = np.zeros(len(weights) + 1, int64)
    limits = tries, min(depth or len(train), len(train)), min(leaf, MOST_WEIGHT)
    _grow_all(table.ranks, table.values, table.spans, train.y, weights, limits, seed, nodes, starts)
    column, value, left = (array[: starts[-1]].copy() for array in nodes)
    return Trees(starts[:-1], column, value, left)


@kernel
def _copy_codes(z: Floats, ranks: Array, spans: Ints) -> None:
    """Small whole numbers serve as their own ranks. Any other column gets a span above `_WORD`."""
    spans[:] = 1
    for row in range(z.shape[0]):
        for column in range(z.shape[1]):
            value = z[row, column]
            code = int(min(max(value, 0.0), _WORD))
            ranks[column, row] = code
            spans[column] = max(spans[column], (code if code == value else _WORD) + 1)


@kernel
def _rank(columns: Floats, orders: Ints, positions: Ints, ranks: Array, values: Floats, spans: Ints) -> None:
    for each, column in enumerate(positions):
        rank, last = 0, columns[each, orders[each, 0]]
        for row in orders[each]:
            rank += columns[each, row] > last
            last = values[column, rank] = columns[each, row]
            ranks[column, row] = rank
        spans[column] = rank + 1


@kernel
def _grow_all(
    ranks: Array,
    values: Floats,
    spans: Ints,
    y: Ints,
    weights: Weights,
    limits: tuple[int, int, int],
    seed: int,
    nodes: tuple[Array, Floats, Array],
    starts: Ints,
) -> None:
    """Depth first and left first. A node owns a stretch of `rows`, and its children are adjacent nodes."""
    tries, deepest, leaf = limits
    split_on, value, left = nodes
    width, size = ranks.shape
    rows, spare, mass = np.empty(size, uint32), np.empty(size, uint32), np.empty(size, int64)
    slots, occupied = np.zeros(values.shape[1], int64), np.zeros(2 * size // _WORD + 1, int64)
    present, below = np.empty(values.shape[1], int64), np.empty(values.shape[1], int64)
    pending = np.empty((deepest + 2, 5), int64)
    columns, constant_before = np.arange(width), np.empty(width, int64)
    state = uint64(seed)
    for tree in range(len(weights)):
        root, made = starts[tree], 1
        end, total = _fill(weights, tree, y, rows, mass)
        waiting = _push(pending, 0, root, 0, end, total, 0)
        constant_before[:] = 0
        while waiting:
            waiting -= 1
            node, start, end = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            total, depth = pending[waiting, 3], pending[waiting, 4]
            events, weight = total >> 32, total & _LOW
            split_on[node], value[node], left[node] = 0, events / weight, 0
            if events == 0 or events == weight or depth == deepest or weight < 2 * leaf:
                continue
            perfect = float(events * (weight - events)) * (1 - 1e-14)
            best, chosen, low, high, sent_left, varied = -1.0, 0, 0, 0, 0, False
            for tried in range(width):
                # As in scikit-learn, a constant column uses up a try, unless all so far were constant.
                if (tried >= tries and varied) or best >= perfect:
                    break
                state, column = _draw(columns, tried, state)
                if start < constant_before[column]:
                    continue
                if spans[column] <= 2:
                    found = _tally_two(ranks, column, rows, start, end, mass, total, present, below)
                elif spans[column] <= _WORD:
                    found = _tally_few(ranks, column, rows, start, end, mass, slots, present, below)
                else:
                    filled = _scatter(ranks, column, rows, start, end, mass, slots, occupied, spans[column])
                    found = _collect(filled, slots, occupied, spans[column], present, below)
                if found == 1:
                    constant_before[column] = end  # every later node that starts before `end` is a descendant
                    continue
                varied = True
                gain, cut = _best_cut(below, found, total, leaf)
                if gain > best:
                    best, chosen, low, high, sent_left = (
                        gain,
                        column,
                        present[cut],
                        present[cut + 1],
                        below[cut],
                    )
            if best < 0:
                continue
            middle = _partition(ranks, chosen, low, rows, start, end, spare)
            split_on[node], left[node] = chosen, made
            value[node] = _midpoint(values[chosen, low], values[chosen, high])
            waiting = _push(pending, waiting, root + made + 1, middle, end, total - sent_left, depth + 1)
            waiting = _push(pending, waiting, root + made, start, middle, sent_left, depth + 1)
            made += 2
        starts[tree + 1] = root + made


@kernel
def _fill(weights: Weights, tree: int, y: Ints, rows: Array, mass: Ints) -> tuple[int, int]:
    """List the rows that have any weight. Returns their number and their mass."""
    count = total = 0
    for row in range(len(y)):
        mass[row] = weights[tree, row] * ((y[row] << 32) + 1)
        total += mass[row]
        rows[uint64(count)] = row
        count += weights[tree, row] > 0
    return count, total


@kernel
def _push(pending: Ints, at: int, node: int, start: int, end: int, total: int, depth: int) -> int:
    pending[at, 0], pending[at, 1], pending[at, 2] = node, start, end
    pending[at, 3], pending[at, 4] = total, depth
    return at + 1


@kernel
def _draw(columns: Ints, drawn: int, state: uint64) -> tuple[uint64, int]:
    """One step of a Fisher-Yates shuffle, on the high bits of Knuth's 64-bit congruential generator."""
    state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
    pick = uint64(drawn) + ((state >> uint64(32)) * uint64(len(columns) - drawn) >> uint64(32))
    columns[drawn], columns[pick] = columns[pick], columns[drawn]
    return state, columns[drawn]


# A tally lists the ranks that are `present` in a node, in order, and the mass at or `below` each of them.
# It returns their number, and leaves `slots` and `occupied` empty again.


@kernel
def _tally_two(
    ranks: Array,
    column: int,
    rows: Array,
    start: int,
    end: int,
    mass: Ints,
    total: int,
    present: Ints,
    below: Ints,
) -> int:
    above = 0
    for at in range(uint64(start), uint64(end)):
        above += mass[rows[at]] * ranks[uint64(column), rows[at]]
    present[0], present[1], below[0] = 0, 1, total - above
    return 1 + ((above > 0) & (above < total))


@kernel
def _tally_few(
    ranks: Array,
    column: int,
    rows: Array,
    start: int,
    end: int,
    mass: Ints,
    slots: Ints,
    present: Ints,
    below: Ints,
) -> int:
    bits = 0
    for at in range(uint64(start), uint64(end)):
        rank = ranks[uint64(column), rows[at]]
        slots[rank] += mass[rows[at]]
        bits |= 1 << rank
    return _read_word(bits, 0, slots, present, below, 0, 0)[0]


@kernel
def _scatter(
    ranks: Array,
    column: int,
    rows: Array,
    start: int,
    end: int,
    mass: Ints,
    slots: Ints,
    occupied: Ints,
    span: int,
) -> int:
    """Fill the slots, and one bit of `occupied` for each. Returns one bit per block of words in use."""
    filled, shift = 0, 6 + _block_shift(span)
    for at in range(uint64(start), uint64(end)):
        rank = ranks[uint64(column), rows[at]]
        slots[rank] += mass[rows[at]]
        occupied[uint64(rank >> 6)] |= 1 << (rank & 63)
        filled |= 1 << (rank >> shift)
    return filled


@kernel
def _collect(filled: int, slots: Ints, occupied: Ints, span: int, present: Ints, below: Ints) -> int:
    found, running, shift = 0, 0, _block_shift(span)
    while filled:
        block = _lowest_bit(filled)
        filled &= filled - 1
        for word in range(uint64(block << shift), uint64(block + 1 << shift)):
            bits, occupied[word] = occupied[word], 0
            found, running = _read_word(bits, int64(word) * _WORD, slots, present, below, found, running)
    return found


@kernel
def _block_shift(span: int) -> int:
    shift = 0
    while span > _WORD * _WORD << shift:
        shift += 1
    return shift


@kernel
def _read_word(
    bits: int, first: int, slots: Ints, present: Ints, below: Ints, found: int, running: int
) -> tuple[int, int]:
    while bits:
        rank = uint64(first + _lowest_bit(bits))
        bits &= bits - 1
        running += slots[rank]
        slots[rank], present[uint64(found)], below[uint64(found)] = 0, rank, running
        found += 1
    return found, running


@kernel
def _best_cut(below: Ints, found: int, total: int, leaf: int) -> tuple[float, int]:
    """The first cut with the largest fall in Gini impurity, in units that are the same throughout a node."""
    events, weight = total >> 32, total & _LOW
    best, cut = -1.0, 0
    for at in range(found - 1):
        left = below[at] & _LOW
        excess = float((below[at] >> 32) * weight - events * left)
        gain = excess * excess / (left * (weight - left))
        if gain > best and min(left, weight - left) >= leaf:
            best, cut = gain, at
    return best, cut


@kernel
def _partition(ranks: Array, column: int, low: int, rows: Array, start: int, end: int, spare: Array) -> int:
    """Move the rows ranked up to `low` to the front. Order is kept, so that memory is read forwards."""
    middle, moved = start, 0
    for at in range(uint64(start), uint64(end)):
        row = rows[at]
        rows[uint64(middle)] = spare[uint64(moved)] = row
        goes_right = ranks[uint64(column), row] > low
        middle += 1 - goes_right
        moved += goes_right
    for at in range(moved):
        rows[uint64(middle + at)] = spare[at]
    return middle


@kernel
def _midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return middle if middle < high else low


@intrinsic
def _lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit, as one instruction."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), emit

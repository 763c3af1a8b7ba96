"""Growing binary Gini trees (Breiman et al. 1984) with exact splits, for `cart` and `random_forest`.

Columns are ranked once per table, so no node sorts anything: it adds its rows into one slot per rank. Weights
are whole numbers, and a *mass* holds two in one integer, so that one addition counts both: events in the
high half, all rows in the low half.

The inner loops avoid branches that depend on the data, since guessing those wrongly would be most of the
cost. Their indices are unsigned, which spares Numba's test for a negative index.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy import int64, uint32, uint64
from numpy.typing import NDArray

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.classifiers.tree_ranking import WORD, Ranked
from cohortbench.methods.classifiers.tree_scoring import Array, Trees
from cohortbench.methods.kernels import kernel

Weights = NDArray[np.int32]
MOST_WEIGHT = 1 << 30  # of one tree's rows together, so that a mass cannot overflow
_LOW = (1 << 32) - 1
_POSITION = (1 << 24) - 1
# The lines of a tally. Its result is the ranks PRESENT in a node, in order, and the mass at or BELOW each.
# SLOTS and OCCUPIED are empty between tallies.
_PRESENT, _BELOW, _SLOTS, _OCCUPIED, _WORDS, _EARLIER = range(6)
# The lines of what a tree keeps for each column.
_SHUFFLED, _SPAN, _CONSTANT_BEFORE = range(3)


def grow(table: Ranked, weights: Weights, tries: int, depth: int | None, leaf: int, seed: int) -> Trees:
    """One tree per line of `weights`, trying `tries` columns per split. No leaf weighs less than `leaf`."""
    size, room = len(table.y), 2 * np.count_nonzero(weights)
    nodes = np.empty(room, uint32), np.empty(room), np.empty(room, uint32)
    roots = np.zeros(len(weights) + 1, int64)
    limits = tries, min(depth or size, size), min(leaf, MOST_WEIGHT)
    rows = np.concatenate([np.empty(size, uint32), table.listed])
    data = table.ranks, table.values, table.lists + size, table.y
    columns = np.stack([np.arange(len(table.spans)), table.spans, table.spans])
    by_row = np.empty(size, uint32), np.empty(size, int64), np.empty(size, int64)
    tally, pending = np.zeros((6, table.values.shape[1] + 1), int64), np.empty((limits[1] + 1, 4), int64)
    _grow_all(data, rows, weights, limits, seed, nodes, roots, (*by_row, tally, pending, columns))
    (column, value, left), made = nodes, roots[-1]
    return Trees(roots[:-1], column[:made].copy(), value[:made].copy(), left[:made].copy())


@kernel
def _grow_all(
    data: tuple[Array, Floats, Ints, Ints],
    rows: Array,
    weights: Weights,
    limits: tuple[int, int, int],
    seed: int,
    nodes: tuple[Array, Floats, Array],
    roots: Ints,
    scratch: tuple[Array, Ints, Ints, Ints, Ints, Ints],  # made outside, where that needs no compiling
) -> None:
    """Depth first and left first. A node owns a stretch of `rows`, and only its rows have any `mass`."""
    ranks, values, lists, y = data
    tries, deepest, leaf = limits
    split_on, value, left = nodes
    spare, mass, masses, tally, pending, columns = scratch
    state = uint64(seed)
    for tree in range(len(weights)):
        root = node = roots[tree]
        end, total = _fill(weights, tree, y, rows, mass, masses)
        start = waiting = depth = 0
        made = 1
        for each in range(len(ranks)):
            columns[_CONSTANT_BEFORE, each] = 0
        while True:
            events, weight = total >> 32, total & _LOW
            if 0 < events < weight and depth < deepest and weight >= 2 * leaf:
                state, split = _best_split(
                    ranks, lists, columns, rows, mass, tally, (start, end, total), tries, leaf, state
                )
                column, low, high, sent_left = split
                if sent_left:
                    split_on[node], left[node] = column, made
                    value[node] = _midpoint(values[column, low], values[column, high])
                    node, made, depth = root + made, made + 2, depth + 1
                    waiting = _push(pending, waiting, node + 1, end, total - sent_left, depth)
                    end, total = _partition(ranks, column, low, rows, start, end, mass, spare), sent_left
                    continue
            split_on[node], value[node], left[node] = 0, events / weight, 0
            if not waiting:
                break
            waiting -= 1
            _move_on(rows, start, end, pending[waiting, 1], mass, masses)
            node, start, end = pending[waiting, 0], end, pending[waiting, 1]
            total, depth = pending[waiting, 2], pending[waiting, 3]
        roots[tree + 1] = root + made


@kernel
def _best_split(
    ranks: Array,
    lists: Ints,
    columns: Ints,
    rows: Array,
    mass: Ints,
    tally: Ints,
    node: tuple[int, int, int],
    tries: int,
    leaf: int,
    state: uint64,
) -> tuple[uint64, tuple[int, int, int, int]]:
    """The column, the ranks on either side of the cut, and the mass sent left: 0 if nothing can be cut."""
    start, end, total = node
    perfect = (total >> 32) * ((total & _LOW) - (total >> 32)) * (1 - 1e-8)
    best, split, varied = -1.0, (0, 0, 0, 0), False
    for tried in range(len(ranks)):
        # As in scikit-learn, a constant column uses up a try, unless all so far were constant.
        if (tried >= tries and varied) or best >= perfect:
            break
        state, drawn = _draw(columns, tried, state)
        column = uint64(drawn)
        if start < columns[_CONSTANT_BEFORE, column]:
            continue
        span, first, last = columns[_SPAN, column], lists[column], lists[column + uint64(1)]
        if span > WORD or last - first > end - start:
            first, last = start, end
        if span <= 2:
            found = _tally_two(ranks, column, rows, first, last, mass, total, tally)
        elif span <= WORD:
            found = _tally_few(ranks, column, rows, first, last, mass, total, tally)
        elif span <= 3 * (end - start):
            found = _tally_dense(ranks, column, rows, first, last, mass, span, tally)
        else:
            found = _tally_sparse(ranks, column, rows, first, last, mass, span, tally)
        if found == 1:
            columns[_CONSTANT_BEFORE, column] = end  # later nodes that start before `end` are descendants
            continue
        varied = True
        gain, cut = _best_cut(tally, found, total, leaf)
        if gain > best:
            best, split = gain, (drawn, tally[_PRESENT, cut], tally[_PRESENT, cut + 1], tally[_BELOW, cut])
    return state, split


@kernel
def _fill(weights: Weights, tree: int, y: Ints, rows: Array, mass: Ints, masses: Ints) -> tuple[int, int]:
    """List the rows that have any weight. Returns their number and their mass."""
    count = total = 0
    for row in range(len(y)):
        mass[row] = masses[row] = own = weights[tree, row] * ((y[row] << 32) + 1)
        rows[uint64(count)] = row
        count += own > 0
        total += own
    return count, total


@kernel
def _push(pending: Ints, at: int, node: int, end: int, total: int, depth: int) -> int:
    pending[at, 0], pending[at, 1], pending[at, 2], pending[at, 3] = node, end, total, depth
    return at + 1


@kernel
def _move_on(rows: Array, start: int, end: int, next_end: int, mass: Ints, masses: Ints) -> None:
    """Take the mass from a leaf's rows, and give the rows of the next node theirs back."""
    for at in range(uint64(start), uint64(next_end)):
        mass[rows[at]] = masses[rows[at]] * (at >= uint64(end))


@kernel
def _draw(columns: Ints, drawn: int, state: uint64) -> tuple[uint64, int]:
    """One step of a Fisher-Yates shuffle, on the high bits of Knuth's 64-bit congruential generator."""
    state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
    pick = uint64(drawn) + ((state >> uint64(32)) * uint64(columns.shape[1] - drawn) >> uint64(32))
    column = columns[_SHUFFLED, pick]
    columns[_SHUFFLED, pick], columns[_SHUFFLED, drawn] = columns[_SHUFFLED, drawn], column
    return state, column


@kernel
def _tally_two(
    ranks: Array, column: uint64, rows: Array, first: int, last: int, mass: Ints, total: int, tally: Ints
) -> int:
    """Like every tally, returns the number of ranks present. Rows of rank 0 need not be among those given."""
    above = 0
    for at in range(uint64(first), uint64(last)):
        above += mass[rows[at]] * ranks[column, rows[at]]
    tally[_PRESENT, 0], tally[_PRESENT, 1], tally[_BELOW, 0] = 0, 1, total - above
    return 1 + ((above > 0) & (above < total))


@kernel
def _tally_few(
    ranks: Array, column: uint64, rows: Array, first: int, last: int, mass: Ints, total: int, tally: Ints
) -> int:
    """One word has a bit for every rank. Rows of rank 0 need not be among those given."""
    bits = found = running = 0
    for at in range(uint64(first), uint64(last)):
        rank, own = ranks[column, rows[at]], mass[rows[at]]
        tally[_SLOTS, rank] += own
        bits |= int64(own > 0) << rank
        total -= own
    tally[_SLOTS, 0] += total
    bits |= total > 0
    while bits:
        rank = uint64(_lowest_bit(bits))
        bits &= bits - 1
        running += tally[_SLOTS, rank]
        tally[_SLOTS, rank], tally[_PRESENT, found], tally[_BELOW, found] = 0, rank, running
        found += 1
    return found


@kernel
def _tally_dense(
    ranks: Array, column: uint64, rows: Array, first: int, last: int, mass: Ints, span: int, tally: Ints
) -> int:
    """Enough of the slots fill up to make it worth reading them all."""
    for at in range(uint64(first), uint64(last)):
        tally[_SLOTS, ranks[column, rows[at]]] += mass[rows[at]]
    found = running = 0
    for rank in range(span):
        own = tally[_SLOTS, rank]
        running += own
        tally[_SLOTS, rank], tally[_PRESENT, uint64(found)], tally[_BELOW, uint64(found)] = 0, rank, running
        found += own > 0
    return found


@kernel
def _tally_sparse(
    ranks: Array, column: uint64, rows: Array, first: int, last: int, mass: Ints, span: int, tally: Ints
) -> int:
    """Set a bit for each rank present. A row's slot is then the number of set bits before its own."""
    shift, blocks, running = 0, int64(0), 0
    while span > WORD * WORD << shift:
        shift += 1
    for at in range(uint64(first), uint64(last)):
        rank = int64(ranks[column, rows[at]])
        tally[_OCCUPIED, rank >> 6] |= 1 << (rank & 63)
        blocks |= 1 << (rank >> 6 >> shift & 63)
    found = _count_earlier(blocks, shift, tally)
    for at in range(uint64(first), uint64(last)):
        rank = int64(ranks[column, rows[at]])
        before = tally[_WORDS, rank >> 6] & (1 << (rank & 63)) - 1
        slot = uint64(tally[_EARLIER, rank >> 6] + _bit_count(before))
        tally[_PRESENT, slot] = rank
        tally[_SLOTS, slot] += mass[rows[at]]
    for each in range(found):
        running += tally[_SLOTS, each]
        tally[_SLOTS, each], tally[_BELOW, each] = 0, running
    return found


@kernel
def _count_earlier(blocks: int64, shift: int, tally: Ints) -> int:
    """For each word in the `blocks` that are in use, the set bits of all earlier words. Returns their sum."""
    found = 0
    while blocks:
        block = _lowest_bit(blocks)
        blocks &= blocks - 1
        for word in range(uint64(block << shift), uint64(block + 1 << shift)):
            bits = tally[_OCCUPIED, word]
            tally[_OCCUPIED, word], tally[_WORDS, word], tally[_EARLIER, word] = 0, bits, found
            found += _bit_count(bits)
    return found


@kernel
def _best_cut(tally: Ints, found: int, total: int, leaf: int) -> tuple[float, int]:
    """The first cut with the largest fall in Gini impurity (times a constant of the node), or a gain of NaN.

    Positive floats order like their bits. With the cut's position in the lowest bits, one integer maximum
    finds both, and the loop runs on vector instructions.
    """
    events, weight, best = float(total >> 32), float(total & _LOW), int64(-1)
    for at in range(found - 1):
        below = tally[_BELOW, at]
        left, left_events = float(np.int32(below)), float(np.int32(below >> 32))
        excess, right = left_events * weight - events * left, weight - left
        gain = np.float64(excess * excess / (left * right)).view(int64)
        best = max(best, (gain | _POSITION) - at if min(left, right) >= leaf else int64(-1))
    return int64(best & ~_POSITION).view(np.float64), int(~best & _POSITION)


@kernel
def _partition(
    ranks: Array, column: int, low: int, rows: Array, start: int, end: int, mass: Ints, spare: Array
) -> int:
    """Move the rows ranked up to `low` to the front, in order, and take the mass from the others."""
    middle, moved = start, 0
    for at in range(uint64(start), uint64(end)):
        row = rows[at]
        goes_right = ranks[uint64(column), row] > low
        rows[uint64(middle)] = spare[uint64(moved)] = row
        middle += 1 - goes_right
        moved += goes_right
    for at in range(moved):
        rows[uint64(middle + at)], mass[spare[at]] = spare[at], 0
    return middle


@kernel
def _midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return middle if middle < high else low


def _instruction(emit: Any) -> Any:
    """A processor instruction on one integer, for use inside kernels."""
    return intrinsic(lambda _, bits: (types.int64(types.int64), emit))


_bit_count = _instruction(lambda context, builder, _, given: builder.ctpop(given[0]))
_lowest_bit = _instruction(
    lambda context, builder, _, given: builder.cttz(given[0], context.get_constant(types.boolean, True))
)

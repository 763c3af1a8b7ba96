"""Fitted binary trees, and sending rows down them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Model
from cohortbench.methods.kernels import kernel

Array = NDArray[Any]
Nodes = tuple[Ints, Array, Floats, Array]
# Rows descend in blocks that stay in the processor's cache.
_BLOCK_CELLS, _LEAST_BLOCK = 1 << 16, 64


@dataclass(frozen=True, eq=False)
class Trees(Model):
    """The mean over trees of a leaf's share of events. A node takes 16 bytes.

    `left` is the left child's distance from the tree's root, and the right child follows it. Rows whose
    `column` is above `value` go right. In a leaf `left` is 0 and `value` is the share of events.
    """

    roots: Ints
    column: NDArray[np.uint32]
    value: Floats
    left: NDArray[np.uint32]

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        offsets = np.cumsum([0, *(len(part.left) for part in parts[:-1])])
        moved = [(part.roots + at, *part.nodes[1:]) for part, at in zip(parts, offsets, strict=True)]
        return cls(*map(np.concatenate, zip(*moved, strict=True)))

    @property
    def nodes(self) -> Nodes:
        return self.roots, self.column, self.value, self.left

    def score(self, x: Floats) -> Floats:
        return self.summed(x, np.ones((1, len(x)), dtype=bool)) / len(self.roots)

    def summed(self, x: Floats, asked: Flags) -> Floats:
        """Each row's sum over the trees that are `asked` about it (trees by rows, or one line for all)."""
        sums = np.zeros(len(x))
        size = max(_LEAST_BLOCK, _BLOCK_CELLS // x.shape[1])
        rows, leaves = np.zeros(size + 4, uint32), np.empty(size + 4)
        _add_leaves(self.nodes, np.ascontiguousarray(x, dtype=np.float64), asked, rows, leaves, sums)
        return sums

    def permutation_losses(
        self, x: Floats, y: Ints, weights: Floats, asked: Flags, source: Ints, random: np.random.Generator
    ) -> Floats:
        """Trees by original columns: the accuracy lost on the rows `asked` when the column is shuffled."""
        losses = np.zeros((len(self.roots), source[-1] + 1))
        _permute(self.nodes, x, (2 * y - 1) * weights, asked, source, random.random(asked.shape), losses)
        totals = asked @ weights
        return losses / np.where(totals > 0, totals, 1.0)[:, None]


@kernel
def _add_leaves(nodes: Nodes, x: Floats, asked: Flags, rows: Array, leaves: Floats, sums: Floats) -> None:
    """Four rows descend side by side: the processor overlaps their steps, and guesses one exit for all."""
    roots, column, value, left = nodes
    size = len(rows) - 4
    for first in range(0, len(x), size):
        for tree, root in enumerate(roots):
            count = _list_rows(asked, min(tree, len(asked) - 1), first, min(first + size, len(x)), rows)
            for at in range(0, count, 4):
                a = b = c = d = uint64(root)
                row_a, row_b, row_c, row_d = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
                while left[a] | left[b] | left[c] | left[d]:
                    a = _step(root, a, left[a], x[row_a, column[a]] > value[a])
                    b = _step(root, b, left[b], x[row_b, column[b]] > value[b])
                    c = _step(root, c, left[c], x[row_c, column[c]] > value[c])
                    d = _step(root, d, left[d], x[row_d, column[d]] > value[d])
                leaves[at], leaves[at + 1], leaves[at + 2], leaves[at + 3] = (
                    value[a],
                    value[b],
                    value[c],
                    value[d],
                )
            for at in range(count):
                sums[rows[at]] += leaves[at]


@kernel
def _list_rows(asked: Flags, line: int, first: int, last: int, rows: Array) -> int:
    count = 0
    for row in range(uint64(first), uint64(last)):
        rows[uint64(count)] = row
        count += asked[uint64(line), row]
    return count


@kernel
def _step(root: int, node: uint64, left: int, above: bool) -> uint64:
    """The child to go to, or a leaf itself. Children come after their parent, so this needs no branch."""
    return max(node, uint64(root + (left + above) * (left > 0)))


@kernel
def _permute(
    nodes: Nodes, x: Floats, credit: Floats, asked: Flags, source: Ints, uniform: Floats, losses: Floats
) -> None:
    """Shuffling a column can only matter to a row from the first node where its donor would go the other way.

    A row's `credit` is what a vote for the event gains there: its weight, negative for a non-event.
    """
    roots, column, value, left = nodes
    rows, donors = np.empty(len(x), uint32), np.empty(len(x), uint32)
    turns, turned, visit = np.empty((losses.shape[1] + 1, 2), uint32), np.zeros(losses.shape[1], np.int64), 0
    for tree, root in enumerate(roots):
        count = _list_rows(asked, tree, 0, len(x), rows)
        for each in range(count):
            other = uint64(int(uniform[tree, each] * (each + 1)))
            donors[each] = donors[other]
            donors[other] = rows[each]
        for each in range(count):
            row, donor, node, found = rows[each], donors[each], uint64(root), uint64(0)
            visit += 1
            while left[node]:
                own, given = x[row, column[node]] > value[node], x[donor, column[node]] > value[node]
                shuffled = uint64(source[column[node]])
                turns[found, 0], turns[found, 1] = shuffled, left[node] + given
                is_first = (own != given) & (turned[shuffled] != visit)
                turned[shuffled] = max(turned[shuffled], visit * is_first)
                found += uint64(is_first)
                node = uint64(root + left[node] + own)
            vote = value[node] > 0.5
            for turn in range(found):
                shuffled, node = uint64(turns[turn, 0]), uint64(root + turns[turn, 1])
                while left[node]:
                    reader = donor if uint64(source[column[node]]) == shuffled else row
                    node = uint64(root + left[node] + (x[reader, column[node]] > value[node]))
                losses[tree, shuffled] += credit[row] * (int(vote) - int(value[node] > 0.5))

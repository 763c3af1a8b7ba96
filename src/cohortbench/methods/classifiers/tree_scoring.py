"""Fitted binary trees, and sending rows down them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from cohortbench.methods.base import Model
from cohortbench.methods.kernels import kernel
from cohortbench.methods.table import Flags, Floats, Ints

Array = NDArray[Any]
Nodes = tuple[Ints, Array, Floats, Array]
_BLOCK = 2048  # rows that descend together: few enough to stay in the processor's cache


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
        _add_leaves(self.nodes, np.ascontiguousarray(x, dtype=np.float64), asked, sums)
        return sums

    def permutation_losses(
        self, x: Floats, y: Ints, weights: Floats, asked: Flags, source: Ints, seed: int
    ) -> Floats:
        """Trees by original columns: the accuracy lost on the rows `asked` when the column is shuffled."""
        losses = np.zeros((len(self.roots), source[-1] + 1))
        _permute(self.nodes, x, y, weights, asked, source, seed, losses)
        return losses


@kernel
def _add_leaves(nodes: Nodes, x: Floats, asked: Flags, sums: Floats) -> None:
    """All rows take one step at a time, so that the processor has no branch to guess."""
    roots, column, value, left = nodes
    rows, at = np.empty(_BLOCK, uint32), np.empty(_BLOCK, uint32)
    reached = np.empty(_BLOCK, uint32)
    for first in range(0, len(x), _BLOCK):
        block = x[first : first + _BLOCK]
        for tree, root in enumerate(roots):
            line, moving = min(tree, len(asked) - 1), 0
            for row in range(len(block)):
                rows[uint64(moving)], at[row], reached[row] = row, 0, 0
                moving += asked[line, uint64(first + row)]
            while moving and left[root]:
                count, moving = moving, 0
                for each in range(count):
                    row, node = rows[each], uint64(root + at[each])
                    child = left[node] + (block[row, column[node]] > value[node])
                    rows[uint64(moving)], at[uint64(moving)], reached[row] = row, child, child
                    moving += left[uint64(root + child)] > 0
            for row in range(len(block)):
                sums[uint64(first + row)] += (
                    value[uint64(root + reached[row])] * asked[line, uint64(first + row)]
                )


@kernel
def _permute(
    nodes: Nodes, x: Floats, y: Ints, weights: Floats, asked: Flags, source: Ints, seed: int, losses: Floats
) -> None:
    """A row descends again only from the first node at which a donor's value would turn it the other way."""
    roots, column, value, left = nodes
    np.random.seed(seed)
    rows, donors = np.empty(len(x), uint32), np.empty(len(x), uint32)
    turns, turned = np.empty((len(x) + 1, 2), uint32), np.full(losses.shape[1], -1)
    visit = 0
    for tree, root in enumerate(roots):
        count, total = 0, 0.0
        for row in range(len(x)):
            rows[count] = row
            count += asked[tree, row]
            total += asked[tree, row] * weights[row]
        for each in range(count):
            other = int(np.random.random() * (each + 1))
            donors[each] = donors[other]
            donors[other] = rows[each]
        for each in range(count if total > 0 else 0):
            row, donor, node, found = rows[each], donors[each], uint64(root), 0
            while left[node]:
                own, given = x[row, column[node]] > value[node], x[donor, column[node]] > value[node]
                turns[uint64(found), 0], turns[uint64(found), 1] = source[column[node]], left[node] + given
                found += own != given
                node = uint64(root + left[node] + own)
            vote, share = value[node] > 0.5, (2 * y[row] - 1) * weights[row] / total
            visit += 1
            for turn in range(found):
                shuffled, node = turns[turn, 0], uint64(root + turns[turn, 1])
                if turned[shuffled] == visit:
                    continue
                turned[shuffled] = visit
                while left[node]:
                    reader = donor if source[column[node]] == shuffled else row
                    node = uint64(root + left[node] + (x[reader, column[node]] > value[node]))
                losses[tree, shuffled] += share * (int(vote) - int(value[node] > 0.5))

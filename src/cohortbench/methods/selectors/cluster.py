"""A dendrogram of the columns, of which each cluster keeps the one most associated with the outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Selection, SelectionDetails, Selector
from cohortbench.methods.encoding import encode
from cohortbench.methods.selectors.limits import refuse_wider
from cohortbench.methods.selectors.ranker import best_first, kept_count
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Cluster(Selector):
    """Distance is 1 - association: |r| for two numbers, eta with a nominal column, Cramér's V for two."""

    k: int | None
    fraction: float | None
    correlation: float | None
    linkage: str

    def select(self, train: Table) -> Selection:
        refuse_wider(train.width, self, "Clustering")
        encoder, z = encode(train)
        starts = np.searchsorted(encoder.source, np.arange(train.width))
        between = z.T @ z
        between /= len(train)
        with_outcome = (train.y - train.y.mean()) @ z / (len(train) * train.y.std())
        for column in np.flatnonzero(train.levels > 2):
            _decorrelate(between, with_outcome, slice(starts[column], starts[column] + train.levels[column]))
        freedom = np.add.reduceat((between.diagonal() > 0.5).astype(np.int64), starts)
        explained = np.add.reduceat(with_outcome**2, starts)
        # Less what chance would explain, or the column with most levels would speak for its cluster.
        scores = np.where(freedom > 0, explained - freedom / (len(train) - 1), -1.0)
        if train.width == 1:
            tree, clusters = np.empty((0, 4)), np.ones(1, dtype=np.int64)
        else:
            tree = linkage(_distances(between, starts, freedom), self.linkage)
            clusters = self._cut(tree, freedom)
        order = best_first(scores)
        speakers = np.sort(order[np.unique(clusters[order], return_index=True)[1]])
        details: SelectionDetails = {
            "linkage": tree.tolist(),
            "clusters": clusters.tolist(),
            "leaves": list(range(train.width)),
        }
        return Selection(speakers[freedom[speakers] > 0], scores=scores, details=details)

    def _cut(self, tree: Floats, freedom: Ints) -> Ints:
        if self.correlation is not None:
            return fcluster(tree, 1 - self.correlation + 1e-12, "distance")
        # Constant columns form one more cluster, of which none is kept.
        count = kept_count(int(np.count_nonzero(freedom)), self.k, self.fraction) + (freedom == 0).any()
        # Merges are counted, not measured: equal heights would otherwise leave too few clusters.
        numbered = tree.copy()
        numbered[:, 2] = np.arange(1, len(freedom))
        return fcluster(numbered, len(freedom) - count, "distance")


def _decorrelate(between: Floats, with_outcome: Floats, indicators: slice) -> None:
    """Restate correlations, in place, for uncorrelated axes that span one column's indicators."""
    values, vectors = np.linalg.eigh(between[indicators, indicators])
    axes = vectors * (values > 1e-9) / np.sqrt(np.maximum(values, 1e-9))
    between[:, indicators] = between[:, indicators] @ axes
    between[indicators] = axes.T @ between[indicators]
    with_outcome[indicators] = with_outcome[indicators] @ axes


def _distances(between: Floats, starts: Ints, freedom: Ints) -> Floats:
    """In SciPy's condensed form. The matrix of correlations can be large, so it is overwritten."""
    squares = np.square(between, out=between)
    if len(starts) < len(squares):
        squares = np.add.reduceat(np.add.reduceat(squares, starts, axis=0), starts, axis=1)
    several, constant = np.flatnonzero(freedom > 1), np.flatnonzero(freedom == 0)
    squares[np.ix_(several, several)] /= np.minimum.outer(freedom[several], freedom[several])
    squares[np.ix_(constant, constant)] = 1.0
    association = squareform(squares, checks=False)
    np.sqrt(np.minimum(association, 1.0, out=association), out=association)
    return np.subtract(1.0, association, out=association)

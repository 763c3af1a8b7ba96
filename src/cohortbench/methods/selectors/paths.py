"""A path of subsets, one per size, and the choice of a point on it."""

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Selection


def geometric_sizes(smallest: int, width: int, count: int) -> Ints:
    """Falling from `width` to `smallest` in `count` distinct sizes, or in as many as there are."""
    smallest = min(smallest, width)
    count = min(count, width - smallest + 1)
    spaced = np.rint(np.geomspace(smallest, width, count)).astype(np.int64)
    return np.maximum(spaced, smallest + np.arange(count))[::-1]


def best_on_path(path: Flags, merits: Floats, k: int | None, scores: Floats | None = None) -> Selection:
    """The last subset if a size was asked for, or else the best; the smallest of equals."""
    sizes = path.sum(axis=1)
    chosen = path[-1 if k else np.lexsort((sizes, -merits))[0]]
    curve = [[int(sizes[at]), float(merits[at])] for at in np.argsort(sizes)]
    return Selection(np.flatnonzero(chosen), scores=scores, details={"curve": curve})

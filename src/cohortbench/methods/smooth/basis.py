"""The terms from which each column's effect is built.

A number's effect is a line through at most eleven knots, flat beyond the outer ones. Its straight term is the
column, its root or its logarithm, whichever is most symmetric; its bends are the leading shapes of a cubic
spline. A level has an indicator. A few more terms move correlated columns together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.coded import Coded, Design, kept_as_codes
from cohortbench.methods.folds import one_row_each
from cohortbench.methods.rounding import coarse
from cohortbench.methods.table import Table

STRAIGHT, BEND, SHARED, PRODUCT = range(4)  # the kinds of term
KNOTS = np.array([0.005, 0.03, 0.1, 0.22, 0.36, 0.5, 0.64, 0.78, 0.9, 0.97, 0.995])  # quantiles
BEYOND = 5  # patients at or beyond an outer knot, so that it is no one's own extreme value
SAMPLE = 200  # evenly spaced values, which stand for a column in choosing its terms
STEP = 3**0.5  # between two values, in SDs of a number: that between the halves of a uniform one
MOST_SHARED, ROWS_FOR_SHARED = 5, 1000
MOST_TERMS, MOST_VALUES = 1200, 70_000_000  # within which bends must fit


@dataclass(frozen=True, eq=False)
class Basis:
    """A design has each column's own terms, one column after another, and then the shared ones."""

    knots: list[Floats]  # for each column; those of a nominal one are its codes
    shapes: list[Floats]  # for each column, a line per term with its value at each knot
    kinds: Ints  # for each term
    groups: Ints  # terms with one number, such as a column's bends, are shrunk alike
    loadings: Floats  # a line per shared term, with its weight on each straight term

    @cached_property
    def sources(self) -> Ints:
        """The column of each term that has one."""
        return np.repeat(np.arange(len(self.shapes)), list(map(len, self.shapes)))

    def per_column(self, coefficients: Floats) -> list[Floats]:
        """Coefficients, or lines of them, for each column's own terms, with the shared terms folded in."""
        own = coefficients[..., self.kinds != SHARED].copy()
        own[..., self.kinds[self.kinds != SHARED] == STRAIGHT] += (
            coefficients[..., self.kinds == SHARED] @ self.loadings
        )
        return np.split(own, np.cumsum(list(map(len, self.shapes)))[:-1], axis=-1)


def smooth_design(train: Table, most_bends: int) -> tuple[Basis, Design]:
    """The design has a line of values for each term, and a last line of ones."""
    sample = _sample(train.x if train.groups is None else train.x[one_row_each(train.groups, len(train))])
    knots, shapes = _straight(train, sample)
    curved = [at for at in np.flatnonzero(~train.nominal).tolist() if len(knots[at]) > 2]
    coded = kept_as_codes(train)
    room = (
        min(MOST_TERMS, MOST_VALUES // len(train), 2 * len(train))
        - sum(map(len, shapes))
        + train.levels[coded].sum()
    )
    bends = min(most_bends, room // max(len(curved), 1))
    kinds = [[STRAIGHT] * len(each) for each in shapes]
    for at in curved if bends > 0 else ():
        shapes[at] = np.vstack([shapes[at], _bends(knots[at], shapes[at][0], sample[at], bends)])
        kinds[at] += [BEND] * (len(shapes[at]) - 1)
    kind = np.array([each for own in kinds for each in own], dtype=np.int64)
    group = 2 * np.repeat(np.arange(train.width), list(map(len, kinds))) + kind
    shared = min(MOST_SHARED, int((kind == STRAIGHT).sum()), len(train))
    is_coded = np.repeat(coded, list(map(len, shapes)))
    dense, line, centres = np.ones(((~is_coded).sum() + shared + 1, len(train))), 0, []
    for at, own in enumerate(shapes):
        values = np.ascontiguousarray(train.x[:, at])
        if coded[at]:
            centres.append(STEP * np.bincount(values.astype(np.int64), minlength=len(own)) / len(train))
            shapes[at] = own - centres[-1][:, None]
            continue
        for shape in own:
            dense[line] = (
                shape[values.astype(np.int64)] if train.levels[at] else np.interp(values, knots[at], shape)
            )
            line += 1
        means = dense[line - len(own) : line].mean(axis=1, keepdims=True)
        dense[line - len(own) : line] -= means
        shapes[at] = own - means
    design: Design = dense
    if centres:
        is_indicator = np.pad(is_coded, (0, shared + 1))
        design = Coded.of(
            dense, train, coded, is_indicator, np.full(is_coded.sum(), STEP), np.concatenate(centres)
        )
    loadings = _loadings(
        design[np.flatnonzero(kind == STRAIGHT), :: 1 + len(train) // ROWS_FOR_SHARED], shared
    )
    on_all = np.zeros((shared, len(design)))
    on_all[:, np.flatnonzero(kind == STRAIGHT)] = loadings
    dense[line:-1] = [each @ design for each in on_all] if centres else on_all[:, :line] @ dense[:line]
    groups = np.unique(np.append(group, [2 * train.width] * shared), return_inverse=True)[1]
    return Basis(knots, shapes, np.append(kind, [SHARED] * shared).astype(np.int64), groups, loadings), design


def _sample(x: Floats) -> Floats:
    """A line for each column: its values at `KNOTS`, and then `SAMPLE` evenly spaced ones."""
    inside = min(BEYOND - 1, len(x) // 10)
    places = np.append(KNOTS, (np.arange(SAMPLE) + 0.5) / SAMPLE) * len(x)
    return np.sort(x.T, axis=1)[:, places.astype(np.int64).clip(inside, len(x) - 1 - inside)]


def _straight(train: Table, sample: Floats) -> tuple[list[Floats], list[Floats]]:
    """Terms have an SD of 1.

    Two values are a `STEP` apart however rare one is, so rare ones are shrunk more.
    """
    points = coarse(sample[:, : len(KNOTS)])
    low, high = points[:, :1], points[:, -1:]
    sample = sample[:, len(KNOTS) :].clip(low, high)
    # A column with zeros or below is moved just above them.
    shift = np.where(low > 0, 0.0, 0.1 * (sample.mean(axis=1, keepdims=True) - low) + (high == low) - low)
    best, least = np.zeros_like(points), np.full(len(points), np.inf)
    for transform in (np.positive, np.sqrt, np.log):
        values = transform((sample + shift).clip(min=1e-300))
        values -= (centre := values.mean(axis=1, keepdims=True))
        spread = np.sqrt((values * values).mean(axis=1, keepdims=True)).clip(min=1e-150)
        values /= spread
        skew = np.abs((values * values * values).mean(axis=1))
        better = skew < least - 1e-9
        best[better] = ((transform((points + shift).clip(min=1e-300)) - centre) / spread)[better]
        least[better] = skew[better]
    distinct = np.diff(points, prepend=-np.inf) > 0
    knots, shapes = [], []
    for at, levels in enumerate(train.levels.tolist()):
        knots.append(own := np.arange(float(levels)) if levels else points[at, distinct[at]])
        if len(own) <= 2 or levels:
            shapes.append(STEP * np.eye(len(own))[int(len(own) <= 2) :])
        else:
            shapes.append(best[None, at, distinct[at]])
    return knots, shapes


def _bends(knots: Floats, straight: Floats, sample: Floats, count: int) -> Floats:
    """Uncorrelated with the straight term and each other, the smoothest largest. Their variances sum to 1."""
    hats = np.array([np.interp(sample[len(KNOTS) :], knots, each) for each in np.eye(len(knots))])
    mean = hats.mean(axis=1)
    covariance = hats @ hats.T / SAMPLE - np.outer(mean, mean)
    straight = straight - mean @ straight
    along = covariance @ straight
    residual = np.eye(len(knots)) - mean - np.outer(straight, along / (straight @ along))
    sizes, shapes = np.linalg.eigh(residual @ np.abs(straight[:, None] - straight) ** 3 @ residual.T)
    root = shapes * np.sqrt(sizes.clip(min=0))
    variances, turns = np.linalg.eigh(root.T @ covariance @ root)
    count = min(count, len(knots) - 2)
    return (root @ turns).T[::-1][:count] / np.sqrt(max(variances.sum(), 1e-12))


def _loadings(straight: Floats, count: int) -> Floats:
    """Leading principal components. The first has an SD of 1, and the others count for less."""
    if not count:
        return np.empty((0, len(straight)))
    terms, rows = straight.shape
    products = (straight @ straight.T if terms <= rows else straight.T @ straight) / rows
    variances, vectors = eigh(products, subset_by_index=(len(products) - count, len(products) - 1))
    scaled = vectors * np.sqrt(variances.clip(min=0)) if terms <= rows else straight @ vectors / np.sqrt(rows)
    return scaled.T / max(variances[-1], 1e-12)

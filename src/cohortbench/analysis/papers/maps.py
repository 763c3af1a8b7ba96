"""Patients laid out on a plane without regard to their outcome: principal components, and Kohonen's map."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from minisom import MiniSom

from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.methods.encoding import encode
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.selectors.pca import Pca
from cohortbench.methods.table import Table

LONGEST_SIDE = 10
STEPS_PER_NODE = 100


@dataclass(frozen=True, eq=False)
class Plane:
    points: Floats  # a row per patient, in SDs of each component
    variance: list[float]


@dataclass(frozen=True, eq=False)
class SelfOrganisingMap:
    """Square arrays with a value per node. Means are those of the node's patients, and NaN without any."""

    distances: Floats  # the U-matrix: mean distance to the neighbouring nodes, the largest being 1
    patients: Ints
    events: Ints
    planes: dict[str, Floats]
    indicators: frozenset[str]  # the planes whose means are shares of patients


def principal_plane(cohort: Cohort) -> Plane | None:
    """None where the predictors span fewer than two dimensions."""
    table = _filled(cohort)
    selection = Pca(2, None).select(table)
    points = selection.apply(table.x)
    return Plane(points / points.std(axis=0), selection.details["variance"]) if points.shape[1] == 2 else None


def self_organising_map(
    cohort: Cohort, features: Collection[str], per_node: int, seed: int
) -> SelfOrganisingMap:
    """Kohonen (1990), on the standardised features. A nominal column has a plane per indicator."""
    positions = np.array([at for at, name in enumerate(cohort.names) if name in features])
    table = _filled(cohort).columns(positions)
    encoder, z = encode(table)
    side = min(max(math.isqrt(len(z) // per_node), 2), LONGEST_SIDE)
    trained = MiniSom(side, side, z.shape[1], sigma=side / 3, random_seed=seed)
    trained.random_weights_init(z)
    trained.train(z[np.random.default_rng(seed).permutation(len(z))], STEPS_PER_NODE * side**2)
    weights = trained.get_weights().reshape(side**2, -1)
    node = (np.square(weights).sum(axis=1) - 2 * z @ weights.T).argmin(axis=1)

    def totals(values: Floats | Ints | None) -> Floats:
        return np.bincount(node, values, side**2).reshape(side, side).astype(float)

    patients, planes, indicators = totals(None), {}, set()
    for values, source, level in zip(encode(table, "none")[1].T, encoder.source, encoder.level, strict=True):
        column = cohort.columns[positions[source]]
        # A binary column has the one indicator, of its last level.
        name = f"{column.name} = {column.levels[level]}" if column.kind == "nominal" else column.name
        planes[name] = totals(values) / np.where(patients, patients, np.nan)
        if np.isin(values, (0, 1)).all():
            indicators.add(name)
    with np.errstate(invalid="ignore"):
        distances = trained.distance_map("mean")
    counts = patients.astype(np.int64), totals(table.y).astype(np.int64)
    return SelfOrganisingMap(distances, *counts, planes, frozenset(indicators))


def _filled(cohort: Cohort) -> Table:
    levels = np.array([max(len(each.levels), 1) * (each.kind == "nominal") for each in cohort.columns])
    ordinal = np.array([each.kind == "ordinal" for each in cohort.columns])
    return impute(Table(cohort.x, cohort.outcome, levels, ordinal))[1]

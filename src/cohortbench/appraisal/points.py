"""Building a points chart that follows a model's log odds as closely as a few steps can."""

import math
from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.appraisal.refits import Refit
from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cohort import Column
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.methods.classifiers.newton import fit_logistic
from cohortbench.methods.odds import expit
from cohortbench.models.points import ChartItem, PointsChart

MOST_ITEMS, MOST_CUTS, MOST_POINTS = 8, 4, 10  # the last two for one predictor
QUANTILES = np.array([0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96])
STEPS = len(QUANTILES) + 1  # that a predictor can offer
# What a predictor and a step must explain, as shares of the variance of the model's log odds.
LEAST_FOR_ITEM, LEAST_FOR_STEP = 0.005, 0.002


def validated_chart(
    final: Refit, refits: Sequence[Refit], full_risks: Floats, assessment: Assessment
) -> PointsChart | None:
    """With its AUC in the splits of the assessment, each scored by a chart of its own training rows."""
    if (chart := points_chart(final)) is None or not assessment.informative:
        return chart
    totals, cohort = np.zeros(len(assessment.y)), final.cohort
    for refit, at in zip(refits, assessment.positions, strict=True):
        if own := points_chart(refit):
            totals[at] = own.totals(cohort.x[assessment.rows[at]], cohort.names).clip(*own.usual)
    auc = assessment.auc(totals)
    loss = assessment.gap(AUC, assessment.auc(full_risks) - auc).interval((-1.0, 1.0))
    return replace(chart, auc=astuple(assessment.auc_interval(auc)), loss=astuple(loss))


def points_chart(refit: Refit) -> PointsChart | None:
    """None for a model that gives every patient about the same risk."""
    x, target, columns = refit.filled(refit.sample), refit.sample_log_odds, refit.cohort.columns
    if target.std() < 0.01:
        return None
    leading = refit.leading.tolist()
    places = np.array([_places(columns[at], refit.sample[:, at]) for at in leading])
    steps = np.vstack([_steps(columns[at], x[:, at], own) for at, own in zip(leading, places, strict=True)])
    # Errors matter most where the outcome is in doubt, and some everywhere.
    roots = (expit(target) * expit(-target)) ** 0.25
    lines = np.vstack([steps, target])
    lines = (lines - np.average(lines, axis=1, weights=roots**2)[:, None]) * roots
    products = lines @ lines.T / (lines[-1] @ lines[-1])
    products[np.diag_indices(len(steps))] += 1e-6 * products.diagonal().max()
    ordered = np.array([columns[at].kind != "nominal" for at in leading])
    kept, heights = _pruned(products, _chosen(products), ordered)
    sizes = {
        leading[item]: _bands(columns[leading[item]], places.ravel()[kept[own]], heights[own])
        for item in dict.fromkeys((kept // STEPS).tolist())
        for own in [kept // STEPS == item]
    }
    unit = max((np.ptp(own) for _, own in sizes.values()), default=0.0) / MOST_POINTS
    found = (_item(columns[at], cuts, own / unit, refit.typical[at]) for at, (cuts, own) in sizes.items())
    items = sorted((each for each in found if max(each.points)), key=lambda each: -max(each.points))
    if not items:
        return None
    totals = PointsChart(tuple(items), 0.0, 0.0, (0, 0)).totals(x, refit.cohort.names)
    inside = min(max(FEWEST_SHOWN, len(x) // 200), len(x) // 2) - 1
    low, high = np.sort(totals)[[inside, -1 - inside]]
    line = fit_logistic(totals.clip(low, high)[:, None], expit(target), penalty=1e-6)
    return PointsChart(tuple(items), line.intercept, float(line.coefficients[0]), (int(low), int(high)))


def _places(column: Column, values: Floats) -> Floats:
    """Round cuts or, for a nominal column, its commonest levels. NaN fills the rest."""
    values, found = np.sort(values[~np.isnan(values)]), np.empty(0)
    if column.kind == "nominal":
        counts = np.bincount(values.astype(np.int64))
        common = np.argsort(-counts, kind="stable")[1 : STEPS + 1]
        found = common[counts[common] >= FEWEST_SHOWN].astype(np.float64)
    elif len(values):
        # Where many have the lowest value, as with no dose, any more than that is a step of its own.
        above = values[values > values[0]]
        others = above if 0 < len(above) < 0.9 * len(values) else values
        points = others[(QUANTILES * len(others)).astype(np.int64)]
        gaps = np.gradient(points).clip(min=1.0 if not (values % 1).any() else np.ptp(values) / 1000 or 1.0)
        first = (
            [values[0] + 10.0 ** math.floor(math.log10(above[0] - values[0]) + 1e-9)]
            if others is above
            else []
        )
        found = np.unique([*map(_rounded, points, gaps), *np.round(first, 12)])
        below = values.searchsorted(found)
        found = found[np.minimum(below, len(values) - below) >= max(FEWEST_SHOWN, len(values) // 100)][
            -STEPS:
        ]
    return np.append(found, np.full(STEPS - len(found), np.nan))


def _rounded(value: float, within: float) -> float:
    power = 10.0 ** math.floor(math.log10(within))
    step = power * (5 if within >= 3 * power else 1)
    return float(f"{round(value / step) * step:.12g}")


def _steps(column: Column, values: Floats, places: Floats) -> Floats:
    reached = values == places[:, None] if column.kind == "nominal" else values >= places[:, None]
    return reached.astype(np.float64)


def _chosen(products: Floats) -> Ints:
    """The steps of the predictors that add most, one after another. The target is the last line."""
    blocks, chosen = np.arange(len(products) - 1).reshape(-1, STEPS), []
    for _ in range(MOST_ITEMS):
        own, with_target = products[blocks[:, :, None], blocks[:, None]], products[blocks, -1]
        gains = (np.linalg.solve(own, with_target[..., None])[..., 0] * with_target).sum(axis=1)
        if not len(gains) or gains.max() < LEAST_FOR_ITEM:
            break
        chosen += (best := blocks[gains.argmax()]).tolist()
        blocks = np.delete(blocks, gains.argmax(), axis=0)
        products = products - products[:, best] @ np.linalg.solve(
            products[np.ix_(best, best)], products[best]
        )
    return np.array(chosen, dtype=np.int64)


def _pruned(products: Floats, kept: Ints, ordered: Flags) -> tuple[Ints, Floats]:
    """The steps that are worth a line on the chart, and their heights."""
    inverse = np.linalg.inv(products[np.ix_(kept, kept)])
    while True:
        heights, item = inverse @ products[kept, -1], kept // STEPS
        losses = heights**2 / inverse.diagonal()
        spare = (losses < LEAST_FOR_STEP) | (ordered[item] & (np.bincount(item)[item] > MOST_CUTS))
        if not spare.any():
            return kept, heights
        gone = np.where(spare, losses, np.inf).argmin()
        inverse = inverse - np.outer(inverse[gone], inverse[gone]) / inverse[gone, gone]
        stay = np.arange(len(kept)) != gone
        kept, inverse = kept[stay], inverse[np.ix_(stay, stay)]


def _bands(column: Column, places: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """The cuts, and the log odds of each band or level."""
    if column.kind != "nominal":
        return places, np.append(0.0, heights.cumsum())
    return np.empty(0), np.bincount(places.astype(np.int64), heights, len(column.levels)).astype(np.float64)


def _item(column: Column, cuts: Floats, sizes: Floats, typical: float) -> ChartItem:
    points = np.rint(sizes - sizes.min()).astype(np.int64)
    if len(cuts):
        cuts, points = cuts[changes := np.diff(points) != 0], points[np.append(True, changes)]
    item = ChartItem(column.name, tuple(cuts.tolist()), tuple(points.tolist()), 0)
    return replace(item, unknown=int(item.of(np.array([typical]))[0])) if points.any() else item

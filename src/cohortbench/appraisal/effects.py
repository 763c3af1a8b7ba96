"""What each predictor does to the recommended model's risk, in the predictor's own units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.inference import Estimate, Interval
from cohortbench.analysis.sample_size import SampleSize
from cohortbench.appraisal.parts import Effect, Effects, Ratio
from cohortbench.appraisal.ratios import Regression, plain_regression, smooth_regression
from cohortbench.appraisal.refits import Refit, thinned
from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Cohort, Column
from cohortbench.cohorts.spans import span_of
from cohortbench.engine.arrangement import Arrangement, arrange
from cohortbench.engine.pipeline import Pipeline, SplitCohort, preprocess
from cohortbench.engine.splits import Training
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.methods import stages
from cohortbench.models.finishing import gives_risks
from cohortbench.outcomes import rarer_count

MOST_EFFECTS, MOST_LEVELS, CURVE_POINTS, BACKGROUND = 40, 12, 25, 100
MOST_PLAIN_PARAMETERS, EVENTS_PER_PARAMETER = 200, 2
SEPARATED = 5.0  # a standard error that only a coefficient on its way to infinity has

# For a column: the log ratios of values to their references, and the errors.
Contrasts = Callable[[int, Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class _Comparisons:
    """Of a column's values with their references. Those that have no name make up its curve."""

    names: list[str]
    values: Floats
    references: Floats


def effects_of(cell: Candidate, final: Refit, development: Training, columns: Sequence[int]) -> Effects:
    cohort = final.cohort
    own = _from_equation(cell, final, development)
    hazards = own is not None and cell.uses_follow_up
    plain, rows = _from_plain(final, development, hazards)
    found = []
    for at in columns[:MOST_EFFECTS]:
        column, values = cohort.columns[at], cohort.x[final.patients, at]
        if (asked := (_of_levels if column.levels else _of_number)(column, values)) is None:
            continue
        count, given = len(asked.names), (at, asked.values, asked.references)
        model = _ratios(*(own or _partial_dependence(final))(*given))
        unshrunken = _plain_ratios(plain, cohort, rows, at, asked)
        ratios = tuple(Ratio(*each) for each in zip(asked.names, model, unshrunken, strict=False))
        found.append(Effect(column.shown, ratios, tuple(asked.values[count:].tolist()), tuple(model[count:])))
    return Effects(tuple(found), hazards, own is not None, len(rows) if plain else 0)


def _of_number(column: Column, values: Floats) -> _Comparisons | None:
    if (span := span_of(values)) is None:
        return None
    low, median, high = (float(f"{each:.3g}") for each in np.nanquantile(values, [0.25, 0.5, 0.75]))
    # Where most values are the same, the quartiles are too.
    low, high = next(pair for pair in ((low, high), span.typical, span.usual) if pair[0] < pair[1])
    grid = np.linspace(min(span.typical[0], low), max(span.typical[1], high), CURVE_POINTS)
    references = np.append(low, np.full(len(grid), median))
    return _Comparisons([f"{high:,.12g} against {low:,.12g}"], np.append(high, grid), references)


def _of_levels(column: Column, values: Floats) -> _Comparisons | None:
    counts = np.bincount(values[~np.isnan(values)].astype(np.int64), minlength=1)
    common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    if len(common := common[counts[common] >= FEWEST_SHOWN]) < 2:
        return None
    reference = common[0] if column.kind == "nominal" and len(counts) > 2 else common.min()
    others = np.setdiff1d(common, [reference])
    names = [f"{column.levels[each]} against {column.levels[reference]}" for each in others]
    return _Comparisons(names, others.astype(np.float64), np.full(len(others), float(reference)))


def _ratios(logs: Floats, errors: Floats) -> list[Interval]:
    found = (Estimate(log, error) for log, error in zip(logs.tolist(), errors.tolist(), strict=True))
    return [
        Interval(each.value, each.value - each.reach, each.value + each.reach).mapped(np.exp)
        for each in found
    ]


def _plain_ratios(
    plain: Contrasts | None, cohort: Cohort, rows: Ints, at: int, asked: _Comparisons
) -> list[Interval | None]:
    """None for a level with so few of one outcome that its ratio would tell their number."""
    pairs = asked.values[: len(asked.names)], asked.references[: len(asked.names)]
    if plain is None:
        return [None] * len(asked.names)
    values = cohort.x[rows, at]

    def enough(level: float) -> bool:
        return (
            not cohort.columns[at].levels
            or rarer_count(cohort.y[own := rows[values == level]], cohort.groups_of(own)) >= FEWEST_SHOWN
        )

    logs, errors = plain(at, *pairs)
    ratios = _ratios(np.nan_to_num(logs).clip(-50, 50), np.nan_to_num(errors).clip(max=SEPARATED))
    return [
        ratio if 0 < error < SEPARATED and enough(value) and enough(reference) else None
        for ratio, error, value, reference in zip(ratios, errors, *pairs, strict=True)
    ]


def _from_equation(cell: Candidate, final: Refit, development: Training) -> Contrasts | None:
    """After selection or recalibration, an interval from the fit would be too narrow."""
    options = cell.cell.classifier.options
    if not cell.is_smooth_equation or cell.selects or not gives_risks(cell.cell):
        return None
    pipeline = Pipeline.of(cell.cell.choices, cell.cell.protocol)
    done = preprocess(SplitCohort(final.cohort, cell.cell.protocol), development, pipeline)
    regression = smooth_regression(
        stages.readable(done.train, pipeline.learner.candidates[0]), options["bends"]
    )
    return _of_regression(regression, done.arrangement, final.typical) if regression else None


def _from_plain(final: Refit, development: Training, hazards: bool) -> tuple[Contrasts | None, Ints]:
    cohort = final.cohort
    rows = development.rows[~np.isnan(cohort.x[development.rows]).any(axis=1)]
    if 2 * len(rows) < len(development.rows):
        return None, rows
    size = SampleSize.of(cohort, rows)
    if size.parameters > min(MOST_PLAIN_PARAMETERS, size.rarer / EVENTS_PER_PARAMETER):
        return None, rows
    arrangement, train = arrange(cohort, replace(development, rows=rows))
    regression = plain_regression(train if hazards else stages.at_horizon(train, True))
    return _of_regression(regression, arrangement, final.typical), rows


def _of_regression(regression: Regression, arrangement: Arrangement, typical: Floats) -> Contrasts:
    def contrasts(column: int, values: Floats, references: Floats) -> tuple[Floats, Floats]:
        x = np.tile(np.nan_to_num(arrangement.apply(typical[None])), (2 * len(values), 1))
        given = np.tile(typical, (len(x), 1))
        given[:, column] = np.append(values, references)
        x[:, arrangement.order == column] = arrangement.apply(given)[:, arrangement.order == column]
        return regression.contrasts(*np.split(x, 2))

    return contrasts


def _partial_dependence(final: Refit) -> Contrasts:
    """The mean change in log odds over a sample of patients (Friedman 2001)."""
    patients = final.filled(final.sample[thinned(np.arange(len(final.sample)), BACKGROUND)])

    def contrasts(column: int, values: Floats, references: Floats) -> tuple[Floats, Floats]:
        distinct, place = np.unique(np.append(values, references), return_inverse=True)
        x = np.tile(patients, (len(distinct), 1))
        x[:, column] = distinct.repeat(len(patients))
        own, theirs = np.split(final.log_odds(x).reshape(len(distinct), -1).mean(axis=1)[place], 2)
        return own - theirs, np.zeros(len(own))

    return contrasts

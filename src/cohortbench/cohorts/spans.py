"""Which values of a measurement are usual, extreme or impossible, going by the development rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.cohorts.cohort import Column, Span
from cohortbench.limits import FEWEST_SHOWN

NINES = (99, 999, 9999, 99999, 99.9, 999.9)  # as codes for missing
FEWEST_FOR_UNITS = 5  # values; fewer are judged one by one


def span_of(column: Floats) -> Span | None:
    """From the fifth lowest and fifth highest values, so that no one patient sets a limit."""
    values = np.sort(column[~np.isnan(column)])
    if len(values) < 2 * FEWEST_SHOWN or values[0] == values[-1]:
        return None
    low, high, median = values[FEWEST_SHOWN - 1], values[-FEWEST_SHOWN], float(np.median(values))
    width = (high - low) or values[-1] - values[0]
    # A skewed measurement, as most laboratory values are, has its tail on the scale of ratios.
    top = max(high + 2 * width, high * min((high / median) ** 3, 20) if median > 0 else 20 * high)
    bottom = low - 2 * width
    if values[0] >= 0:
        skewed = high - median > 1.5 * (median - low) or low == 0
        bottom = 0.0 if skewed else min(low * (low / median) ** 3, low - width / 2)
    floor = 0.0 if values[0] >= 0 else -math.inf
    usual = _outward(max(low - width / 4, floor), high + width / 4, width / 10)
    # Whatever a development patient had is possible.
    possible = _outward(min(bottom, values[0]), max(top, values[-1] + width), width / 5)
    possible = min(possible[0], usual[0]), max(possible[1], usual[1])
    outer = max(len(values) // 20, FEWEST_SHOWN)
    return Span(rounded(median), (rounded(values[outer - 1]), rounded(values[-outer])), usual, possible)


def with_spans(columns: Sequence[Column], x: Floats) -> tuple[Column, ...]:
    spans = (
        span_of(values) if column.kind == "numeric" else None
        for column, values in zip(columns, x.T, strict=True)
    )
    return tuple(replace(column, span=span) for column, span in zip(columns, spans, strict=True))


def impossible(values: Floats, span: Span) -> Flags:
    coded = np.isin(np.abs(values), NINES) & (
        (values > 2 * span.usual[1]) | (values < span.usual[0] - np.ptp(span.usual))
    )
    return (values < span.possible[0]) | (values > span.possible[1]) | coded


def extreme(values: Floats, span: Span) -> Flags:
    return (values < span.usual[0]) | (values > span.usual[1])


def landmarks(x: Floats) -> Floats:
    """For each column, about its 5th percentile, median and 95th percentile; NaN with too few values."""
    ordered = np.sort(x, axis=0)
    known = np.count_nonzero(~np.isnan(ordered), axis=0)
    places = (np.array([[0.05], [0.5], [0.95]]) * np.maximum(known - 1, 0)).round().astype(np.int64)
    return np.where(known >= FEWEST_FOR_UNITS, np.take_along_axis(ordered, places, axis=0), np.nan)


def rescaled(x: Floats, development: Floats) -> Flags:
    """Columns whose values nearly all lie to one side of their `landmarks`, at twice or half the size.

    Where hardly any of many overlap, a factor of 1.5 is enough, as for haemoglobin in mmol/L.
    """
    low, median, high = development
    own, known = landmarks(x)[1], np.count_nonzero(~np.isnan(x), axis=0)
    aside = np.maximum((x > high).sum(axis=0), (x < low).sum(axis=0))
    factor = np.where(aside >= np.maximum(0.9 * known, 20), 1.5, 2)
    resized = (own >= factor * median) | (own <= median / factor)
    return (aside >= 0.75 * known) & (median > 0) & (own > 0) & resized


def other_units(name: str, column: Floats, span: Span) -> str:
    """A sentence if most values are impossible, or the column is `rescaled`."""
    values = column[~np.isnan(column)]
    if len(values) < FEWEST_FOR_UNITS:
        return ""
    development = np.array([[span.typical[0]], [span.median], [span.typical[1]]])
    # Zero is zero in any unit, and may be most of a column.
    telling = values[values != 0] if np.count_nonzero(values) >= 2 * FEWEST_FOR_UNITS else values
    if not rescaled(values[:, None], development)[0] and impossible(telling, span).mean() <= 0.5:
        return ""
    low, high = (rounded(each) for each in np.quantile(values, [0.05, 0.95]))
    return (
        f"'{name}' seems to be in other units: its values run from about {low:g} to {high:g}, but from "
        f"{span.typical[0]:g} to {span.typical[1]:g} in the development cohort."
    )


def rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _outward(low: float, high: float, roughly: float) -> tuple[float, float]:
    """To multiples of a round step."""
    power = 10.0 ** math.floor(math.log10(roughly))
    step = next(each * power for each in (5, 2, 1) if each * power <= roughly * (1 + 1e-9))
    return float(f"{math.floor(low / step) * step:.12g}"), float(f"{math.ceil(high / step) * step:.12g}")

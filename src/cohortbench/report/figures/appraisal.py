"""What the recommended model has learned, and how steady that is."""

from collections.abc import Sequence

import numpy as np

from cohortbench.analysis.inference import Interval
from cohortbench.appraisal.parts import Effects, Importance, Stability
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Curves, Multiples, Series
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.rows import ChartRow, Intervals
from cohortbench.report.figures.style import GREY, WIDTH
from cohortbench.report.figures.verdict import WINNER, band
from cohortbench.report.text.appraisal import ratio_name
from cohortbench.report.text.wording import decimal

MOST_PANELS, ACROSS, MOST_ROWS = 12, 3, 20
LONG_LABEL = 35  # letters


def curves_figure(dataset: str, effects: Effects) -> Figure | None:
    curved = [each for each in effects.each if each.curve][:MOST_PANELS]
    if not curved:
        return None
    panels = [
        (
            ChartAxis(each.label, each.values[0], each.values[-1]),
            [
                band("", each.values, each.curve, WINNER),
                Series("", (each.values[0], each.values[-1]), (1, 1), GREY, "dotted"),
            ],
        )
        for each in curved
    ]
    ends = [end for each in curved for point in each.curve for end in (point.low, point.high)]
    caption = "Each measurement over its usual range, against its median, with the others held as they are."
    caption += " Bands are 95% intervals." * effects.intervals
    chart = Multiples(ChartAxis.of_ratios(ratio_name(effects), ends), panels, ACROSS)
    return Figure(f"{dataset}-effects", "Effects of the measurements", caption, chart)


def ratios_figure(dataset: str, effects: Effects) -> Figure | None:
    ratios = [(f"{each.label}: {own.contrast}", own.model) for each in effects.each for own in each.ratios]
    if not (rows := [_row(*each, 2) for each in ratios[:MOST_ROWS]]):
        return None
    name = ratio_name(effects)
    axis = ChartAxis.of_ratios(name, [row.interval for row in rows if row.interval])
    caption = "The most important predictors first. Measurements are compared between their quartiles."
    wider = WIDTH * (max(len(row.label) for row in rows) > LONG_LABEL)
    return Figure(f"{dataset}-ratios", f"{name}s", caption, Intervals(axis, rows, 1.0, wider))


def importance_figure(dataset: str, importance: Sequence[Importance]) -> Figure | None:
    if not (rows := [_row(each.label, each.loss, 3) for each in importance[:MOST_ROWS]]):
        return None
    axis = ChartAxis.around("Loss of AUC", [0, *(end for row in rows for end in row.interval or ())])
    caption = (
        "The AUC lost in held-out patients when a predictor is shuffled, with its 95% interval. Predictors "
        "that say the same thing share their importance."
    )
    return Figure(
        f"{dataset}-importance", "Importance of the predictors", caption, Intervals(axis, rows, 0.0)
    )


def learning_figure(dataset: str, learning: Sequence[tuple[int, float]]) -> Figure:
    rows, aucs = np.array(learning).T
    x = ChartAxis.around("Rows to learn from", [0, *rows], whole=True)
    y = ChartAxis.around("AUC in other patients", [aucs.min() - 0.02, min(aucs.max() + 0.02, 1)])
    caption = (
        "The model refitted to parts of the cohort. While the line still rises, more patients would help."
    )
    return Figure(
        f"{dataset}-learning", "Learning curve", caption, Curves(x, y, [Series("", rows, aucs, marker="o")])
    )


def instability_figure(dataset: str, stability: Stability) -> Figure:
    risk, low, high = np.array([(each.risk, each.low, each.high) for each in stability.wobbles]).T
    top = ChartAxis.around("", [0, *high]).high
    x, y = (
        ChartAxis(label, 0, top, percent=True) for label in ("Risk from this model", "Risk after a refit")
    )
    series = [Series("", risk, risk, marker="o", spread=(low, high), banded=len(risk) > 1)]
    caption = "Where a patient's risk would fall, 19 times in 20, with another cohort of this size."
    return Figure(f"{dataset}-instability", "Stability of a patient's risk", caption, Curves(x, y, series))


def _row(label: str, value: Interval, places: int) -> ChartRow:
    return ChartRow(label, value.estimate, decimal(value.estimate, places), (value.low, value.high))

"""The model at each site or test set."""

from itertools import cycle

from cohortbench.analysis.inference import Interval
from cohortbench.analysis.sites import Measure, Sites
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Series
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.rows import ChartRow, Intervals
from cohortbench.report.figures.style import COLOURS, GREY, INK
from cohortbench.report.figures.verdict import against_diagonal, band
from cohortbench.report.text.sites import MEASURES
from cohortbench.report.text.wording import decimal, heading

MOST_ROWS, MOST_BANDS = 40, 3


def forest_figure(dataset: str, sites: Sites, measure: Measure) -> Figure | None:
    marks: list[tuple[str, Interval | None, str]] = [
        (each.label, getattr(each, measure), GREY if each is sites.internal else COLOURS[0])
        for each in sites.with_internal[:MOST_ROWS]
    ]
    if pooled := sites.pooled.get(measure):
        marks += [("Pooled", pooled.mean, INK), ("Expect at a new site", pooled.at_new_site, COLOURS[1])]
    rows = [
        ChartRow(label, each.estimate, decimal(each.estimate), (each.low, each.high), colour)
        for label, each, colour in marks
        if each
    ]
    if not rows:
        return None
    name, ideal = heading(MEASURES[measure]), 0.5 if measure == "auc" else 1.0
    ends = [ideal, *(end for row in rows for end in row.interval or ())]
    limit = 1 + max(abs(row.value) for row in rows)  # a small site's interval must not squash the rest
    axis = ChartAxis.around(name, [max(min(each, limit), -limit) for each in ends])
    caption = f"Lines are 95% intervals. {'0.5 is guessing' if measure == 'auc' else '1 is ideal'}."
    caption += f" The first {MOST_ROWS} sets are drawn." * (len(sites.with_internal) > MOST_ROWS)
    chart = Intervals(ChartAxis.of_ratios(name, ends) if measure == "ratio" else axis, rows, ideal)
    return Figure(f"{dataset}-sites-{measure}", f"{name} in each test set", caption, chart)


def curves_figure(dataset: str, sites: Sites, what: str = "test set") -> Figure | None:
    curves = [(each.label, each.curve) for each in sites.with_internal if each.curve]
    if not curves:
        return None
    series = [
        band(label, curve.predicted, curve.observed, colour)
        if len(curves) <= MOST_BANDS
        else Series(
            label if len(curves) <= len(COLOURS) else "",
            curve.predicted,
            [each.estimate for each in curve.observed],
            colour,
            "thin",
        )
        for (label, curve), colour in zip(curves, cycle(COLOURS))
    ]
    ends = (end for _, curve in curves for end in (curve.predicted[-1], curve.observed[-1].estimate))
    caption = f"A smooth curve for each {what}. Below the diagonal, the risks are too high."
    chart = against_diagonal(series, ChartAxis.around("", [0, *ends]).high)
    return Figure(f"{dataset}-sites-calibration", f"Calibration by {what}", caption, chart)

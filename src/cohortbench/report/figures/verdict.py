"""The figures behind each answer of a verdict. Those of the winner show its nested predictions."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from cohortbench.analysis.answers import Kept, OverTime, Paired, Risks, Rival, SelectionEffects, Winner
from cohortbench.analysis.calibration import Calibration, SmoothCurve
from cohortbench.analysis.curves import DecisionCurve, PrecisionRecallCurve, RocCurve
from cohortbench.analysis.inference import Interval
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Curves, Series
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.rows import Bars, ChartRow, Intervals
from cohortbench.report.figures.style import COLOURS, GREY, INK
from cohortbench.report.text.wording import decimal, heading

WINNER, BASELINE = COLOURS[:2]
MODEL, NESTED = "Recommended model", "Search's winner"
LOGISTIC = "Ridge logistic regression"
MOST_ROWS = 25
MOST_LINES = 5


def auc_figure(
    dataset: str, auc: Interval, rivals: Sequence[Rival], winner: Winner | None, aside: bool = False
) -> Figure:
    """With patients set `aside`, the winner has one score, which is neither nested nor naive."""
    rows = [_mark(MODEL, auc, WINNER)]
    rows += [
        _mark(_name(rival) + " (fewer patients)" * rival.partial, rival.auc, colour)
        for rival, colour in _coloured(rivals)
    ]
    if winner and winner.auc:
        rows.append(_mark("Search's winner" + ", nested" * (not aside), winner.auc, GREY))
    if winner and not aside and (naive := winner.auc_naive) is not None:
        rows.append(ChartRow("Search's winner, naive", naive, decimal(naive), colour=GREY, hollow=True))
    ends = [0.5, 1, *(end for row in rows for end in row.interval or [row.value])]
    caption = "Lines are 95% intervals. 0.5 is guessing and 1 is perfect."
    caption += " The naive score is flattered by the search." * rows[-1].hollow
    chart = Intervals(ChartAxis.around("AUC", ends), rows, 0.5)
    return Figure(f"{dataset}-auc", "AUC in patients not seen in fitting", caption, chart)


def roc_figure(dataset: str, roc: RocCurve, rivals: Sequence[Rival], who: str = NESTED) -> Figure:
    series = [Series(who, roc.false_positive_rate, roc.sensitivity, WINNER)]
    series += [
        Series(_name(rival), rival.roc.false_positive_rate, rival.roc.sensitivity, colour, "dashed")
        for rival, colour in _coloured(rivals)
        if rival.roc and not rival.is_winner
    ]
    series.append(Series("Guessing", (0, 1), (0, 1), GREY, "dotted"))
    x = ChartAxis("False-positive rate (1 − specificity)", percent=True)
    y = ChartAxis("Sensitivity", percent=True)
    caption = "Events found against false alarms, as the cut-off moves; the mean of the test splits."
    return Figure(f"{dataset}-roc", "ROC curve", caption, Curves(x, y, series))


def precision_figure(dataset: str, curve: PrecisionRecallCurve) -> Figure:
    series = [
        Series(NESTED, curve.recall, curve.precision, WINNER),
        Series("Guessing", (0, 1), [curve.prevalence] * 2, GREY, "dotted"),
    ]
    x = ChartAxis("Recall (sensitivity)", percent=True)
    y = ChartAxis("Precision (predictive value)", percent=True)
    caption = "Of the patients flagged, the share who have the event, against the share of events found."
    return Figure(f"{dataset}-precision-recall", "Precision-recall curve", caption, Curves(x, y, series))


def differences_figure(name: str, title: str, caption: str, effects: dict[str, Paired]) -> Figure:
    changes = {label: paired.difference for label, paired in list(effects.items())[:MOST_ROWS]}
    rows = [
        ChartRow(label, each.estimate, decimal(each.estimate, 3, signed=True), (each.low, each.high))
        for label, each in changes.items()
    ]
    ends = [-0.01, 0.01, *(end for each in changes.values() for end in (each.low, each.high))]
    caption += " Lines are unadjusted 95% intervals." + _first(len(rows), len(effects))
    return Figure(name, title, caption, Intervals(ChartAxis.around("Change in AUC", ends), rows, 0.0))


def kept_figure(name: str, who: str, kept: Kept) -> Figure:
    rows = [ChartRow(predictor, share, f"{share:.0%}") for predictor, share in kept.shares[:MOST_ROWS]]
    caption = f"How often {who} kept each predictor." + _first(len(rows), len(kept.shares))
    chart = Bars(ChartAxis("Share of training splits", percent=True), rows)
    return Figure(name, "Predictors kept", caption, chart)


def size_figure(dataset: str, selection: SelectionEffects) -> Figure:
    points: dict[str, list[tuple[float, float, float, float]]] = {}
    for each in selection.effects:
        if auc := each.auc:
            points.setdefault(each.name, []).append((each.kept.features, auc.estimate, auc.low, auc.high))
    lines = {name: np.array(sorted(line)).T for name, line in points.items()}
    series = [
        Series(name, x, y, colour, marker="o", spread=(low, high))
        for (name, (x, y, low, high)), colour in zip(lines.items(), cycle(COLOURS))
    ]
    together = np.hstack(list(lines.values()))
    across = ChartAxis.around("Predictors or components kept", [0, *together[0]], whole=True)
    caption = "Each selector's mean over the classifiers and resampling that all share, with 95% intervals."
    chart = Curves(across, ChartAxis.around("AUC", together[1:]), series)
    return Figure(f"{dataset}-auc-by-size", "AUC against number of predictors", caption, chart)


def calibration_figure(
    dataset: str, calibration: Calibration, who: str = NESTED, smooth: SmoothCurve | None = None
) -> Figure:
    bins = [(each.predicted, *vars(each.observed).values()) for each in calibration.bins]
    predicted, observed, low, high = np.array(bins).T
    top = ChartAxis.around("", [0, *predicted, *high, *(smooth.predicted if smooth else ())]).high
    series = [
        Series(who, predicted, observed, WINNER, "none" if smooth else "solid", "o", (low, high)),
        *([band("Smoothed", smooth.predicted, smooth.observed, WINNER)] if smooth else []),
    ]
    caption = "Patients in bins of like risk, with 95% intervals. Below the diagonal, the risks are too high."
    return Figure(f"{dataset}-calibration", "Calibration", caption, against_diagonal(series, top))


def against_diagonal(series: Sequence[Series], top: float) -> Curves:
    x, y = (ChartAxis(label, 0, top, percent=True) for label in ("Predicted risk", "Observed risk"))
    return Curves(x, y, [*series, Series("Perfect calibration", (0, top), (0, top), GREY, "dotted")])


def band(label: str, x: Sequence[float], y: Sequence[Interval], colour: str) -> Series:
    estimate, low, high = np.array([(each.estimate, each.low, each.high) for each in y]).T
    return Series(label, x, estimate, colour, spread=(low, high), banded=True)


def incidence_figure(dataset: str, over_time: OverTime) -> Figure:
    series = [
        Series(each.label, over_time.times, each.risks, colour)
        for each, colour in zip(over_time.groups, cycle(COLOURS))
    ]
    top = ChartAxis.around("", [0, 0.01, *(each.risks[-1] for each in over_time.groups)]).high
    x, y = (
        ChartAxis(f"Time ({over_time.unit})", 0, over_time.times[-1]),
        ChartAxis("Cumulative incidence", 0, top, percent=True),
    )
    caption = "Patients by the risk that they were given when held out. A table gives the numbers at risk."
    return Figure(f"{dataset}-incidence", "Incidence by risk group", caption, Curves(x, y, series[::-1]))


def decision_figure(
    dataset: str, curve: DecisionCurve, others: Mapping[str, DecisionCurve | None], who: str = NESTED
) -> Figure:
    """Logistic regression has its usual colour, and clinical scores the next ones."""
    colours = COLOURS[1 + (LOGISTIC not in others) :]
    series = [
        Series(who, curve.thresholds, curve.model, WINNER),
        *(
            Series(name, each.thresholds, each.model, colour, "dashed")
            for (name, each), colour in zip(others.items(), colours[:MOST_LINES], strict=False)
            if each
        ),
        Series("Treat everyone", curve.thresholds, curve.treat_all, GREY, "dashed"),
        Series("Treat no one", (0, max(curve.thresholds)), (0, 0), INK, "dotted"),
    ]
    top = max(*curve.model, *curve.treat_all, 0.01)
    x = ChartAxis("Risk at which one would treat", 0, max(curve.thresholds), percent=True)
    y = ChartAxis("Net benefit per patient", -0.15 * top, 1.08 * top)
    caption = "A model is worth using at the thresholds where it lies above treating everyone and no one."
    return Figure(f"{dataset}-decision", "Decision curve", caption, Curves(x, y, series))


def cost_figure(dataset: str, risks: Risks, who: str = NESTED) -> Figure:
    curve, baseline = risks.cost, risks.baseline_cost
    series = [
        Series(who, curve.ratios, curve.model, WINNER),
        *([Series(LOGISTIC, baseline.ratios, baseline.model, BASELINE, "dashed")] if baseline else []),
        Series("Treat everyone", curve.ratios, curve.treat_all, GREY, "dashed"),
        Series("Treat no one", curve.ratios, curve.treat_none, INK, "dotted"),
    ]
    x = ChartAxis("Cost of a missed event, in false alarms", min(curve.ratios), max(curve.ratios), log=True)
    top = min(max(*curve.model, *curve.treat_all), 3 * max(curve.treat_all))
    caption = "Lower is better. At each ratio, patients are treated above a risk of 1 / (1 + ratio)."
    chart = Curves(x, ChartAxis("Cost per patient", 0, 1.2 * top), series)
    return Figure(f"{dataset}-cost", "Cost curve", caption, chart)


def _mark(label: str, auc: Interval, colour: str) -> ChartRow:
    return ChartRow(label, auc.estimate, decimal(auc.estimate), (auc.low, auc.high), colour)


def _name(rival: Rival) -> str:
    return rival.name if rival.clinical else heading(rival.name)


def _coloured(rivals: Sequence[Rival]) -> list[tuple[Rival, str]]:
    """Logistic regression has one colour in every figure."""
    others = iter(COLOURS[2:])
    return [(rival, next(others) if rival.clinical else BASELINE) for rival in rivals[:MOST_LINES]]


def _first(shown: int, count: int) -> str:
    return f" The first {shown} of {count:,} are drawn." if shown < count else ""

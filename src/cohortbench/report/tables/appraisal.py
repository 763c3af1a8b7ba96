"""What refitting the model shows, as tables."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from cohortbench.analysis.inference import Interval
from cohortbench.appraisal.parts import AddedValue, Effects, Importance
from cohortbench.cohorts.cohort import Column
from cohortbench.models.model_file import SavedModel
from cohortbench.models.points import ChartItem, PointsChart
from cohortbench.report.tables.performance import Rows, model_table
from cohortbench.report.tables.table import TextTable
from cohortbench.report.text.appraisal import ratio_name
from cohortbench.report.text.estimates import interval_text
from cohortbench.report.text.wording import decimal, percent

MOST_NAMED = 12  # levels in one line of a chart


def ratios_table(dataset: str, effects: Effects) -> TextTable:
    name = ratio_name(effects)
    rows: Rows = [
        [
            *(each.label, ratio.contrast),
            interval_text(ratio.model) if effects.intervals else decimal(ratio.model.estimate),
            *[interval_text(ratio.plain)] * bool(effects.plain_rows),
        ]
        for each in effects.each
        for ratio in each.ratios
    ]
    columns = ["Predictor", "Comparison", name + " (95% interval)" * effects.intervals]
    notes = [
        "Measurements are compared between their quartiles. Any blanks were imputed, which the intervals do "
        "not allow for."
        if effects.intervals
        else "The model is not one shrunken equation, so these are its mean effects over "
        "patients, without intervals."
    ]
    if effects.plain_rows:
        columns.append("Unshrunken (95% interval)")
        notes.append(
            f"Unshrunken: ordinary {'Cox' if effects.hazards else 'logistic'} regression on all the "
            f"predictors, with straight terms, in the {effects.plain_rows:,} rows without a blank. It is "
            "empty where too few patients have a level."
        )
    return model_table(dataset, "ratios", f"{name}s", columns, rows, *notes)


def importance_table(dataset: str, importance: Sequence[Importance]) -> TextTable:
    rows: Rows = [[each.label, interval_text(each.loss, 3)] for each in importance]
    columns = ("Predictor", "Loss of AUC (95% interval)")
    return model_table(dataset, "importance", "Importance in held-out patients", columns, rows)


def added_table(dataset: str, values: Sequence[AddedValue]) -> TextTable:
    rows: Rows = [
        [
            *(each.label, each.auc_without),
            *(interval_text(gain, 3, signed=True) for gain in each.gains.values()),
            "yes" if each.credited else "no",
        ]
        for each in values
    ]
    gains = (f"Gain in {each}" for each in ("AUC", "log loss", "Brier score", "net benefit"))
    note = (
        "The model with and without the column, on the same splits. A gain above 0 favours the column, also "
        "for the losses. It is shown if log loss improves at the 5% level, allowing for the number of "
        "columns."
    )
    return model_table(
        dataset, "added-value", "Added value", ("Column", "AUC without it", *gains, "Shown"), rows, note
    )


def chart_tables(saved: SavedModel, named: Sequence[Column]) -> list[TextTable]:
    """The points to add up, and the risk of each total. Only a recommended model has them."""
    if (chart := saved.about.points) is None:
        return []
    columns, dataset = {each.name: each for each in named}, saved.about.dataset
    points: Rows = [
        [columns[item.column].shown * (not at), *line]
        for item in chart.items
        for at, line in enumerate(_lines(item, columns[item.column]))
    ]
    low, high = chart.usual
    step = 1 + (high - low) // 25
    starts = np.arange(low, high + 1, step)
    ends = np.minimum(starts + step - 1, high)
    labels = [
        f"{start} to {end}" if start < end else str(start) for start, end in zip(starts, ends, strict=True)
    ]
    labels[0] = f"{ends[0]} or less" if low else labels[0]
    labels[-1] = (
        f"{starts[-1]} or more" if high < sum(max(each.points) for each in chart.items) else labels[-1]
    )
    risks: Rows = [[*line] for line in zip(labels, map(_risk, chart.risks((starts + ends) / 2)), strict=True)]
    return [
        model_table(
            dataset, "points", "Points chart", ("Predictor", "Value", "Points"), points, chart_loss(chart)
        ),
        model_table(dataset, "points-risk", "Risk by total points", ("Total", "Risk"), risks),
    ]


def chart_loss(chart: PointsChart) -> str:
    if not chart.auc or not chart.loss:
        return "The chart could not be tested."
    auc, loss = (interval_text(Interval(*each), 3) for each in (chart.auc, chart.loss))
    return (
        "In the held-out patients of its own study, with the chart built anew without them, its AUC was "
        f"{auc}. Its loss against the full model was {loss}."
    )


def _risk(risk: float) -> str:
    return percent(risk) if 0.001 <= risk <= 0.999 else "<0.1%" if risk < 0.5 else ">99.9%"


def _lines(item: ChartItem, column: Column) -> Iterator[tuple[str, int]]:
    if column.kind == "numeric":
        cuts = [f"{each:,.12g}" for each in item.cuts]
        bands = [
            f"under {cuts[0]}",
            *(f"{low} to under {high}" for low, high in pairwise(cuts)),
            f"{cuts[-1]} or more",
        ]
        yield from zip(bands, item.points, strict=True)
    elif item.cuts:
        firsts = [int(np.ceil(each)) for each in item.cuts]
        names = [column.levels[at] for at in firsts]
        middle = (
            column.levels[low] + f" to {column.levels[high - 1]}" * (high > low + 1)
            for low, high in pairwise(firsts)
        )
        lowest = column.levels[0] if firsts[0] == 1 else f"below {names[0]}"
        highest = names[-1] + " or above" * (firsts[-1] < len(column.levels) - 1)
        yield from zip([lowest, *middle, highest], item.points, strict=True)
    else:
        for points in sorted(set(item.points)):
            levels = [level for level, own in zip(column.levels, item.points, strict=True) if own == points]
            yield ", ".join(levels) if len(levels) <= MOST_NAMED else "any other", points
    yield "unknown", item.unknown

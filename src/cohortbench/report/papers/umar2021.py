"""Table 2 and Figures 3 to 6 of Umar et al. (2021), and the measures behind them."""

from itertools import zip_longest

import numpy as np

from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Curves, Series
from cohortbench.report.figures.style import COLOURS
from cohortbench.report.papers.labels import figure, published_label, table, with_shares
from cohortbench.report.papers.layouts import (
    ACCURACY,
    AUC,
    PRECISION,
    RECALL,
    Line,
    side_by_side,
    stacked,
)
from cohortbench.report.papers.maps import components_figure
from cohortbench.report.tables.table import TextTable
from cohortbench.report.text.wording import protocol_name

SELECTORS = ("All features", "Chi-square", "Genetic algorithm", "PCA", "Chi-square of counts")
CLASSIFIERS = ("Logistic regression", "SVM", "Naive Bayes")
HEADINGS = ("Features", "Classifier")
COUNTS = "Chi-square discretises, as the paper describes. Chi-square of counts is scikit-learn's chi2."
PARTS = ("as_published", "leak_free")


def exhibits(rerun: Rerun) -> list[Exhibit]:
    grid = lines(rerun)
    notes = [
        "The paper's text gives one figure, from one split. The last row is not the paper's: it predicts "
        "the commoner outcome for everyone.",
        COUNTS,
    ]
    measures = ["Precision and recall are those of the event."]
    return [
        _features_table(rerun),
        components_figure(rerun, "figure-3", "Figure 3. Principal components"),
        *(_accuracy_figure(rerun, number, selector) for number, selector in enumerate(SELECTORS[1:4], 4)),
        side_by_side(rerun, "accuracy", "Accuracy in Figures 4 to 6", HEADINGS, grid, [ACCURACY], notes),
        stacked(
            rerun,
            "measures",
            "Precision and recall",
            HEADINGS,
            grid,
            [ACCURACY, PRECISION, RECALL, AUC],
            measures,
        ),
        _time_table(rerun, grid),
    ]


def lines(rerun: Rerun) -> list[Line]:
    grid = [_line(rerun, selector, classifier) for selector in SELECTORS for classifier in CLASSIFIERS]
    return [*grid, _line(rerun, "All features", "Majority class")]


def _line(rerun: Rerun, selector: str, classifier: str) -> Line:
    printed = rerun.design.published["accuracy"].get(selector, {}).get(classifier)
    as_published, leak_free = (rerun.find(part, selector, classifier) for part in PARTS)
    return Line((selector, classifier), as_published, leak_free, {"accuracy": printed} if printed else {})


def _features_table(rerun: Rerun) -> TextTable:
    columns, shown = {}, []
    for selector in ("Chi-square", "Genetic algorithm", "Chi-square of counts"):
        if printed := rerun.design.published["table_2"].get(selector):
            columns[f"{selector}, {published_label(rerun)}"] = printed
        for result in (rerun.find(part, selector, CLASSIFIERS[0]) for part in PARTS):
            assert result
            columns[f"{selector}, {protocol_name(result.protocol)}"] = with_shares(result.usually_kept())
            shown.append(result)
    rows = [[number, *row] for number, row in enumerate(zip_longest(*columns.values()), 1)]
    notes = [
        "Each training set makes its own choice. Listed are the features kept most often, as many as are "
        "typically kept, with the share of training sets that keep each.",
        COUNTS,
    ]
    return table(rerun, "table-2", "Table 2. Selected features", ["No.", *columns], rows, shown, notes)


def _accuracy_figure(rerun: Rerun, number: int, selector: str) -> Exhibit:
    shown = [_line(rerun, selector, classifier) for classifier in CLASSIFIERS]
    majority = ACCURACY.mean(rerun.find("leak_free", "All features", "Majority class"))
    series = []
    for at, line in enumerate(shown):
        if len(values := ACCURACY.by_seed(line.as_published)):
            low, high = np.percentile(values, [[2.5], [97.5]])
            series.append(
                Series("rerun", [at - 0.12], [values.mean()], COLOURS[1], "none", "o", (low, high), size=6)
            )
        if (leak_free := ACCURACY.mean(line.leak_free)) is not None:
            series.append(Series("leak-free", [at + 0.12], [leak_free], COLOURS[0], "none", "D", size=5))
        if printed := line.published.get("accuracy"):
            series.append(Series(published_label(rerun), [at], [printed], "black", "none", "*", size=9))
    x = ChartAxis.of_names("", CLASSIFIERS)
    if majority is not None:
        series.append(Series("majority class", (x.low, x.high), [majority] * 2, COLOURS[-1], "dashed"))
    heights = np.hstack([50, 100, *(each.spread[0] if each.spread else each.y for each in series)])
    chart = Curves(x, ChartAxis.around("Accuracy (%)", heights), series)
    title = f"Figure {number}. Accuracy: {selector}"
    results = [result for line in shown for result in (line.as_published, line.leak_free)]
    return figure(rerun, f"figure-{number}", title, "Lines span 95% of the splits.", chart, results)


def _time_table(rerun: Rerun, grid: list[Line]) -> TextTable:
    def milliseconds(result: Result | None) -> float | None:
        record = result.scored.record if result else None
        return 1000 * record.cpu_seconds / len(record.folds) if record and record.cpu_seconds else None

    rows = [[*line.labels, milliseconds(line.as_published), milliseconds(line.leak_free)] for line in grid]
    notes = [
        "Milliseconds to impute, select, fit and predict for one training set, on the machine that ran the "
        "study. A classifier's first cell also pays for loading it. The paper's text gives no times."
    ]
    results = [result for line in grid for result in (line.as_published, line.leak_free)]
    columns = [*HEADINGS, "CPU ms, rerun", "CPU ms, leak-free"]
    return table(rerun, "cpu-time", "CPU time", columns, rows, results, notes, 1)

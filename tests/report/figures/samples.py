"""One chart of each kind, with a user's text wherever it can go."""

from xml.etree import ElementTree

import numpy as np

from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Curves, Panels, Series
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.heat_map import HeatMap
from cohortbench.report.figures.planes import Planes
from cohortbench.report.figures.rows import Bars, ChartRow, Intervals
from cohortbench.report.papers.aziida2019_figures import Dendrogram

LONG = "Creatinine at admission (mg/dL), as the WARD_LABORATORY_MEASURED_WITHIN_THE_FIRST_24_HOURS gave it"
FOREIGN = "血清肌酐浓度入院时测量的第一个数值 क्रिएटिनिन креатинин 🫀"


def figures(label):
    x, y = ChartAxis(label, -2e5, 1e6), ChartAxis(label, percent=True)
    series = [Series(label, [0, 1e6], [0.2, 1], marker="o", spread=([0.1, 0.8], [0.3, np.inf]))]
    rows = [ChartRow(label, 5e5, "−0.123", (1e5, 9e5)), ChartRow("b", -1e5, hollow=True)]
    values = np.array([[0.4, np.nan], [0.9, 0.1]])
    charts = {
        "curves": Curves(x, y, series),
        "names": Curves(ChartAxis.of_names("", [label, "b"]), y, [Series("a", [0, 1], [0.5, 0.7])]),
        "panels": Panels(x, y, {label: series, "b": series, "c": []}, 2, label),
        "intervals": Intervals(x, rows, 0),
        "bars": Bars(x, rows, 0, series),
        "heat map": HeatMap([label, "b"], [label, "b"], [["0.7", "failed"], ["0.95", "0.55"]], values),
        "planes": Planes([(label, 1e6 * values), ("blank", np.nan * values), *[("same", 0 * values)] * 3]),
        "bins": Planes([(label, values), ("b", values)], 170, (x, y)),
        "dendrogram": Dendrogram(np.array([[0, 1, 0.2, 2], [2, 3, 0.7, 3]]), [label, "b", "c"], [label]),
    }
    return [Figure(name, label, "", chart) for name, chart in charts.items()]


def elements(figure, tag):
    return list(ElementTree.fromstring(figure.svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))

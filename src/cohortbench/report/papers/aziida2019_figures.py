"""Figures 4.1 to 4.11 of Aziida (2019). All that a selector gives comes from leak-free training sets."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.collections import LineCollection

from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.arrays import Floats
from cohortbench.methods.base import SelectionDetails
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Panels, Series
from cohortbench.report.figures.rows import Bars, ChartRow, row_axes
from cohortbench.report.figures.sheet import Sheet
from cohortbench.report.figures.style import COLOURS, MUTED
from cohortbench.report.papers.aziida2019_grid import CLASSIFIERS, Pair, pairs
from cohortbench.report.papers.labels import absent, figure, why_not
from cohortbench.report.papers.maps import components_figure, map_figure

RANKINGS = {
    "RF": "Random forest",
    "LVQ": "Learning vector quantisation",
    "LR": "Logistic regression",
    "EN": "Elastic net",
    "SVM": "Support vector machine",
    "DT": "Decision tree",
}
DECISIONS = {"confirmed": COLOURS[0], "tentative": COLOURS[4], "rejected": COLOURS[-1]}
MOST_BARS = 20
MOST_LEAVES = 150
FIRST_FOLD = "From the first training set of the leak-free cross-validation."


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """`linkage` is in SciPy's form."""

    linkage: Floats
    names: Sequence[str]
    bold: Collection[str]

    def draw(self, sheet: Sheet) -> None:
        from scipy.cluster.hierarchy import dendrogram  # slow to import, and only this figure needs it

        tree = dendrogram(self.linkage, no_plot=True)
        leaves = [self.names[at] for at in reversed(tree["leaves"])]
        x = ChartAxis.around("Distance", [0, *self.linkage[:, 2]])
        axes, middles = row_axes(sheet, x, leaves, padding=2, bold=self.bold)
        # SciPy puts the leaves at 5, 15, 25 and so on.
        heights = np.interp(tree["icoord"], 5 + 10 * np.arange(len(leaves)), middles[::-1])
        links = list(np.dstack([tree["dcoord"], heights]))
        axes.add_collection(LineCollection(links, colors=COLOURS[0], linewidths=1, clip_on=False))


def figures(rerun: Rerun, best: Pair | None) -> list[Exhibit]:
    return [
        components_figure(rerun, "figure-4-1", "Figure 4.1. Principal components"),
        *(_ranking_figure(rerun, number, ranker) for number, ranker in enumerate(RANKINGS, 2)),
        _boruta_figure(rerun),
        _dendrogram_figure(rerun),
        _curves_figure(rerun),
        _map_figure(rerun, best),
    ]


def _bars(
    ranking: dict[str, float],
    colours: Mapping[str, str],
    reference: float | None = None,
    key: Sequence[Series] = (),
) -> Bars:
    rows = [ChartRow(name, ranking[name], colour=colours[name]) for name in list(ranking)[:MOST_BARS]]
    x = ChartAxis.around("Importance", [0, reference or 0, *(row.value for row in rows)])
    return Bars(x, rows, reference, key)


def _top(ranking: dict[str, float]) -> str:
    return FIRST_FOLD + f" The first {MOST_BARS} of {len(ranking)} are shown." * (len(ranking) > MOST_BARS)


def _ranking_figure(rerun: Rerun, number: int, ranker: str) -> Exhibit:
    name, title = f"figure-4-{number}", f"Figure 4.{number}. {RANKINGS[ranker]} ranking"
    result = Pair(ranker, "RF", True).find(rerun, "leak_free")
    if not (ranking := result.ranking()):
        return absent(rerun, name, title, why_not(result))
    return figure(rerun, name, title, _top(ranking), _bars(ranking, dict.fromkeys(ranking, COLOURS[0])))


def _details(rerun: Rerun, selector: str) -> tuple[Result, list[str], SelectionDetails]:
    result = Pair(selector, "RF", False).find(rerun, "leak_free")
    selection = result.scored.record.selection
    return (result, selection.columns, selection.details) if selection else (result, [], {})


def _boruta_figure(rerun: Rerun) -> Exhibit:
    name, title = "figure-4-8", "Figure 4.8. Boruta"
    result, names, details = _details(rerun, "Boruta")
    if not (ranking := result.ranking()):
        return absent(rerun, name, title, why_not(result))
    colours = {each: DECISIONS[decision] for each, decision in zip(names, details["decisions"], strict=True)}
    key = [Series(decision, (), (), colour, "none", "s", size=7) for decision, colour in DECISIONS.items()]
    key.append(Series("best shadow", (), (), MUTED, "dotted"))
    return figure(rerun, name, title, _top(ranking), _bars(ranking, colours, details["shadow_max"], key))


def _dendrogram_figure(rerun: Rerun) -> Exhibit:
    name, title = "figure-4-9", "Figure 4.9. Cluster dendrogram"
    result, names, details = _details(rerun, "CD")
    if not details.get("linkage"):
        return absent(rerun, name, title, why_not(result) or "One predictor makes no dendrogram.")
    if len(names) > MOST_LEAVES:
        return absent(rerun, name, title, f"Over {MOST_LEAVES} predictors are too many to draw.")
    kept = result.per_fold("features")[0]
    chart = Dendrogram(np.array(details["linkage"], dtype=float), names, names if kept == "all" else kept)
    return figure(rerun, name, title, f"{FIRST_FOLD} The features kept are in bold.", chart)


def _mean_curve(result: Result) -> tuple[list[int], list[float]]:
    by_size = defaultdict(list)
    for curve in result.per_fold("curve"):
        for size, merit in curve:
            by_size[size].append(merit)
    return sorted(by_size), [float(np.mean(by_size[size])) for size in sorted(by_size)]


def _curves_figure(rerun: Rerun) -> Exhibit:
    name, title = "figure-4-10", "Figure 4.10. AUC against the number of features"
    shown = {pair: pair.find(rerun, "leak_free") for pair in pairs(True) if pair.selector in RANKINGS}
    if not any(result.per_fold("curve") for result in shown.values()):
        return absent(rerun, name, title, why_not(next(iter(shown.values()))) or "There was nothing to drop.")
    panels = {
        f"Classifier: {classifier}": [
            Series(ranker, *_mean_curve(result), colour, "thin", marker)
            for ranker, colour, marker in zip(RANKINGS, COLOURS, "os^vDx", strict=False)
            if (result := shown.get(Pair(ranker, classifier, True)))
        ]
        for classifier in CLASSIFIERS
    }
    sizes, aucs = np.hstack([np.array((each.x, each.y)) for series in panels.values() for each in series])
    x = ChartAxis.around("Features", sizes, whole=True)
    y = ChartAxis.around("AUC within the training rows", aucs)
    caption = (
        "What backward selection saw, averaged over the leak-free training sets. The rankings were learned "
        "from the same rows, so these AUCs flatter; Table 4.3 has the held-out ones."
    )
    return figure(rerun, name, title, caption, Panels(x, y, panels, 3, "Ranking"))


def _map_figure(rerun: Rerun, best: Pair | None) -> Exhibit:
    name, title = "figure-4-11", "Figure 4.11. Self-organising map of the chosen model's features"
    if best is None:
        return absent(rerun, name, title, "No model could be scored.")
    result = best.find(rerun, "test_set" if "test_set" in rerun.parts else "leak_free")
    return map_figure(rerun, name, title, list(result.usually_kept()), result.protocol.validation.seed)

"""Figures 4.1 to 4.11 of Aziida (2019). All that a selector gives comes from leak-free training sets."""

from collections import defaultdict

import matplotlib.figure
import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.methods.base import SelectionDetails
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures.figure import COLOURS
from cohortbench.report.papers.aziida2019_grid import CLASSIFIERS, Pair, pairs
from cohortbench.report.papers.labels import absent, figure, shortened, why_not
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


def figures(rerun: Rerun, best: Pair | None) -> list[Exhibit]:
    return [
        components_figure(rerun, "figure-4-1", "Figure 4.1. Principal components"),
        *(_ranking_figure(rerun, number, ranker) for number, ranker in enumerate(RANKINGS, 2)),
        _boruta_figure(rerun),
        _dendrogram_figure(rerun),
        _curves_figure(rerun),
        _map_figure(rerun, best),
    ]


def _bars(canvas: matplotlib.figure.Figure, ranking: dict[str, float], colours: list[str] | str) -> None:
    axes, shown = canvas.subplots(), list(ranking)[:MOST_BARS]
    axes.barh(range(len(shown)), [ranking[name] for name in shown], color=colours)
    axes.set_yticks(range(len(shown)), map(shortened, shown))
    axes.set(xlabel="Importance", ylim=(len(shown) - 0.4, -0.6))


def _top(ranking: dict[str, float]) -> str:
    return FIRST_FOLD + f" The first {MOST_BARS} of {len(ranking)} are shown." * (len(ranking) > MOST_BARS)


def _ranking_figure(rerun: Rerun, number: int, ranker: str) -> Exhibit:
    name, title = f"figure-4-{number}", f"Figure 4.{number}. {RANKINGS[ranker]} ranking"
    result = Pair(ranker, "RF", True).find(rerun, "leak_free")
    if not (ranking := result.ranking()):
        return absent(rerun, name, title, why_not(result))
    return figure(rerun, name, title, _top(ranking), lambda canvas: _bars(canvas, ranking, COLOURS[0]))


def _details(rerun: Rerun, selector: str) -> tuple[Result, list[str], SelectionDetails]:
    result = Pair(selector, "RF", False).find(rerun, "leak_free")
    selection = result.scored.record.selection
    return (result, selection.columns, selection.details) if selection else (result, [], {})


def _boruta_figure(rerun: Rerun) -> Exhibit:
    name, title = "figure-4-8", "Figure 4.8. Boruta"
    result, names, details = _details(rerun, "Boruta")
    if not (ranking := result.ranking()):
        return absent(rerun, name, title, why_not(result))
    decision = dict(zip(names, details["decisions"], strict=True))

    def draw(canvas: matplotlib.figure.Figure) -> None:
        _bars(canvas, ranking, [DECISIONS[decision[each]] for each in list(ranking)[:MOST_BARS]])
        shadow = canvas.axes[0].axvline(details["shadow_max"], color="k", linestyle="--", linewidth=1)
        patches = [Patch(color=colour) for colour in DECISIONS.values()]
        canvas.axes[0].legend([*patches, shadow], [*DECISIONS, "best shadow"], loc="lower right")

    return figure(rerun, name, title, _top(ranking), draw)


def _dendrogram_figure(rerun: Rerun) -> Exhibit:
    name, title = "figure-4-9", "Figure 4.9. Cluster dendrogram"
    result, names, details = _details(rerun, "CD")
    if not details.get("linkage"):
        return absent(rerun, name, title, why_not(result) or "One predictor makes no dendrogram.")
    if len(names) > MOST_LEAVES:
        return absent(rerun, name, title, f"Over {MOST_LEAVES} predictors are too many to draw.")
    kept = result.per_fold("features")[0]

    def draw(canvas: matplotlib.figure.Figure) -> None:
        from scipy.cluster.hierarchy import dendrogram  # slow to import, and only this figure needs it

        axes = canvas.subplots()
        tree = dendrogram(np.array(details["linkage"], dtype=float), no_plot=True)
        axes.plot(np.transpose(tree["dcoord"]), np.transpose(tree["icoord"]), color=COLOURS[0], linewidth=1)
        leaves = [names[at] for at in tree["leaves"]]
        axes.set_yticks(5 + 10 * np.arange(len(leaves)), map(shortened, leaves))
        for leaf, label in zip(leaves, axes.get_yticklabels(), strict=True):
            label.set_fontweight("bold" if kept == "all" or leaf in kept else "normal")
        axes.set(xlabel="Distance", xlim=(0, None), ylim=(0, 10 * len(leaves)))

    caption = f"{FIRST_FOLD} The features kept are in bold."
    return figure(rerun, name, title, caption, draw, (4.6, max(3.6, 0.6 + 0.14 * len(names))))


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

    def draw(canvas: matplotlib.figure.Figure) -> None:
        *panels, spare = canvas.subplots(2, 3, sharey=True).flat
        for axes, classifier in zip(panels, CLASSIFIERS, strict=True):
            for ranker, colour, marker in zip(RANKINGS, COLOURS, "os^vDx", strict=False):
                if result := shown.get(Pair(ranker, classifier, True)):
                    axes.plot(
                        *_mean_curve(result), marker=marker, ms=3, linewidth=1, color=colour, label=ranker
                    )
            axes.set_title(f"Classifier: {classifier}", fontsize=9)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        spare.set_axis_off()
        spare.legend(*panels[0].get_legend_handles_labels(), title="Ranking", loc="center")
        canvas.supxlabel("Features", fontsize=9)
        canvas.supylabel("AUC within the training rows", fontsize=9)

    caption = (
        "What backward selection saw, averaged over the leak-free training sets. The rankings were learned "
        "from the same rows, so these AUCs flatter; Table 4.3 has the held-out ones."
    )
    return figure(rerun, name, title, caption, draw, (8.4, 4.6))


def _map_figure(rerun: Rerun, best: Pair | None) -> Exhibit:
    name, title = "figure-4-11", "Figure 4.11. Self-organising map of the chosen model's features"
    if best is None:
        return absent(rerun, name, title, "No model could be scored.")
    result = best.find(rerun, "test_set" if "test_set" in rerun.parts else "leak_free")
    return map_figure(rerun, name, title, list(result.usually_kept()), result.protocol.validation.seed)

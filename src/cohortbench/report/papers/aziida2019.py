"""Tables 4.1 to 4.5 of Aziida (2019), and its comparison with a clinical score."""

from dataclasses import replace

import numpy as np

from cohortbench.analysis.papers.comparators import pairings
from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.papers.aziida2019_figures import figures
from cohortbench.report.papers.aziida2019_grid import ABBREVIATIONS, Pair, chosen, pairs
from cohortbench.report.papers.labels import (
    absent,
    published_label,
    table,
    with_interval,
    with_shares,
)
from cohortbench.report.papers.layouts import (
    ACCURACY,
    AUC,
    F1,
    MEAN_AND_SD,
    SENSITIVITY,
    SPECIFICITY,
    Line,
    percent,
    stacked,
)
from cohortbench.report.privacy import masked
from cohortbench.report.tables.patients import cohort_table
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import protocol_name

PARTS = ("as_published", "leak_free")
KERNELS = {"Linear": "SVM, linear", "Radial": "SVM", "Polynomial": "SVM, polynomial"}
MEASURES = (AUC, ACCURACY, SENSITIVITY, SPECIFICITY, percent("precision", "PPV"), percent("npv", "NPV"), F1)
MOST_PREDICTORS = 150
MOST_FEATURES = 12
NO_VALUES = "The available text of the thesis gives no values for this table."
SELECTED = (
    "Figures marked as selected come from the folds that chose the model, so they flatter it. Only patients "
    "set aside give a fair estimate."
)
NO_MODEL = "No model could be scored: see Table 4.3."


def exhibits(rerun: Rerun) -> list[Exhibit]:
    best = chosen(rerun)
    summary = cohort_table(rerun.development, rerun.public, most=MOST_PREDICTORS)
    notes = [*summary.notes, NO_VALUES]
    return [
        table(
            rerun, "table-4-1", "Table 4.1. Patients by outcome", summary.columns, summary.rows, notes=notes
        ),
        _kernel_table(rerun),
        _grid_table(rerun),
        _best_table(rerun, best),
        _features_table(rerun),
        _score_table(rerun, best),
        *figures(rerun, best),
    ]


def _kernel_table(rerun: Rerun) -> TextTable:
    lines = [
        Line(
            (kernel,), rerun.find(PARTS[0], "none", name, "rose"), rerun.find(PARTS[1], "none", name, "rose")
        )
        for kernel, name in KERNELS.items()
    ]
    title = "Table 4.2. SVM kernels, on all features"
    return stacked(rerun, "table-4-2", title, ["Kernel"], lines, MEASURES[:4], [NO_VALUES])


def _grid_table(rerun: Rerun) -> TextTable:
    rows: list[list[Value]] = []
    shown = []
    for pair in pairs(False):
        results = [each.find(rerun, part) for each in (pair, replace(pair, backward=True)) for part in PARTS]
        rows.append([pair.selector, pair.classifier, *map(AUC.text, results)])
        shown += results
    stages = [f"AUC {when} SBS, {how}" for when in ("before", "after") for how in ("rerun", "leak-free")]
    low, high = rerun.design.published["auc_range"]
    notes = [
        f"Published, on other patients: AUCs from {low} to {high}. The available text gives no single cell.",
        "A ranking drops nothing, so before SBS the first six selectors keep all features.",
        ABBREVIATIONS,
        MEAN_AND_SD,
    ]
    title = "Table 4.3. AUC by selector and classifier, before and after backward selection"
    return table(rerun, "table-4-3", title, ["Selector", "Classifier", *stages], rows, shown, notes)


def _best_table(rerun: Rerun, best: Pair | None) -> TextTable:
    name, title = "table-4-4", "Table 4.4. The chosen model"
    if best is None:
        return absent(rerun, name, title, NO_MODEL)
    printed = rerun.design.published["best"]
    rows: list[list[Value]] = [
        [printed["model"], published_label(rerun), f"{printed['auc']:.3f}", *[""] * (len(MEASURES) - 1)]
    ]
    shown = [best.find(rerun, part) for part in PARTS]
    rows += [
        [best.label, f"{protocol_name(each.protocol)}, selected", *(m.text(each) for m in MEASURES)]
        for each in shown
    ]
    if "test_set" in rerun.parts:
        shown.append(tested := best.find(rerun, "test_set"))
        for fold in tested.scored.record.folds:
            values = (
                "undefined"
                if (value := fold.metrics[m.metric]) is None
                else f"{m.scale * value:.{m.digits}f}"
                for m in MEASURES
            )
            rows.append([best.label, f"leak-free, set aside: {fold.label}", *values])
    notes = ["The model is the one with the highest leak-free AUC in Table 4.3.", SELECTED, MEAN_AND_SD]
    return table(rerun, name, title, ["Model", "Figures", *(m.heading for m in MEASURES)], rows, shown, notes)


def _features_table(rerun: Rerun) -> TextTable:
    def count(result: Result) -> float | None:
        return float(np.median(result.per_fold("feature_count"))) if result.ok else None

    rows: list[list[Value]] = []
    shown = []
    for pair in pairs(True):
        shown += (results := [pair.find(rerun, part) for part in PARTS])
        kept = with_shares(dict(sorted(results[1].usually_kept().items(), key=lambda item: -item[1])))
        more = [f"and {len(kept) - MOST_FEATURES} more"] * (len(kept) > MOST_FEATURES)
        rows.append(
            [pair.selector, pair.classifier, *map(count, results), ", ".join(kept[:MOST_FEATURES] + more)]
        )
    columns = [
        "Selector",
        "Classifier",
        "Features, rerun",
        "Features, leak-free",
        "Kept most often, leak-free",
    ]
    printed = rerun.design.published["best"]["features"]
    notes = [
        "Numbers are medians over training sets; in brackets is the share of them that keep a feature.",
        f"Published, on other patients: the best model keeps {len(printed)} ({', '.join(printed)}).",
    ]
    return table(
        rerun, "table-4-5", "Table 4.5. Features kept by backward selection", columns, rows, shown, notes, 0
    )


def _score_table(rerun: Rerun, best: Pair | None) -> TextTable:
    name, title = "clinical-score", "The chosen model against a clinical score"
    printed = rerun.design.published["against_timi"]
    if best is None or not rerun.cohort.scores:
        no_score = (
            "This cohort has no clinical score. List one under the dataset's scores to compare with it."
        )
        return absent(rerun, name, title, no_score if best else NO_MODEL)
    aside = "test_set" in rerun.parts
    result = best.find(rerun, "test_set" if aside else "leak_free")
    aucs = (f"{each:.2f}" for each in (*printed, printed[0] - printed[1]))
    rows: list[list[Value]] = [
        ["TIMI (unstable angina, NSTEMI)", published_label(rerun), None, None, *aucs, None]
    ]
    notes = [f"The model is {best.label} (Table 4.3), on the patients whom the clinical score can rate."]
    for score in rerun.cohort.scores if result.ok else ():
        found = pairings(result, score)
        for each in found:
            figures_of = f"leak-free, set aside: {each.label}" if aside else "leak-free, selected"
            intervals = map(with_interval, (each.model, each.score, each.difference))
            events = masked([each.events, each.patients - each.events], rerun.public)[0]
            p = "<0.001" if each.difference.p < 0.001 else f"{each.difference.p:.3f}"
            rows.append([score.name, figures_of, each.patients, events, *intervals, p])
        notes += [f"95% intervals: {each.method}; that of the difference is paired." for each in found]
        notes += [f"{score.name}: {score.note}"] * bool(score.note)
        notes += [f"{score.name} rates too few patients of each outcome to be compared."] * (not found)
    columns = ["Score", "Figures", "Patients", "Events", "Model's AUC", "Score's AUC", "Difference", "p"]
    return table(
        rerun, name, title, columns, rows, [result], [*dict.fromkeys(notes)] + [SELECTED] * (not aside)
    )

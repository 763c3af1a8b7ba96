"""Tables 2 to 11 and the reliability curves of Khan (2025)."""

from collections.abc import Iterator

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.calibration import calibration_curve
from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import Panels, Series
from cohortbench.report.figures.style import COLOURS
from cohortbench.report.papers.khan2025_cohort import cohort_tables
from cohortbench.report.papers.labels import absent, figure, published_label, table, with_interval
from cohortbench.report.papers.layouts import (
    ACCURACY,
    AUC,
    F1,
    PRECISION,
    RECALL,
    Line,
    Measure,
    percent,
    side_by_side,
    stacked,
)
from cohortbench.report.tables.table import TextTable, Value

CLASSIFIERS = (
    "Logistic regression",
    "k-NN",
    "SVM",
    "Naive Bayes",
    "Decision tree",
    "Random forest",
    "XGBoost",
)
ALL, ELIMINATED = SELECTORS = ("All features", "Backward elimination")
CALIBRATIONS = {"none": "none", "platt": "Platt", "isotonic": "isotonic"}
MEASURES = (ACCURACY, PRECISION, RECALL, F1, AUC, Measure("log_loss", "Log loss"))
HEADINGS = ("Features", "Classifier")
NO_VALUES = "The paper's text gives no values for this table."
LAYERS = (2, 3, 4, 5)


def exhibits(rerun: Rerun) -> list[Exhibit]:
    def untuned(number: int, title: str, inside: bool) -> TextTable:
        lines = [line(rerun, selector, each, inside) for selector in SELECTORS for each in CLASSIFIERS]
        return stacked(
            rerun, f"table-{number}", f"Table {number}. {title}", HEADINGS, lines, MEASURES, [NO_VALUES]
        )

    return [
        *cohort_tables(rerun),
        _features_table(rerun),
        untuned(6, "Untuned, cross-validated in the training part", inside=True),
        untuned(7, "Untuned, on the test part", inside=False),
        *(_tuned_table(rerun, selector, inside) for inside in (True, False) for selector in SELECTORS),
        _quoted_table(rerun),
        _reliability_figure(rerun),
        _ann_table(rerun),
        cnn_table(rerun),
        _external_table(rerun),
    ]


def line(rerun: Rerun, selector: str, classifier: str, inside: bool = False) -> Line:
    cell = selector, classifier
    as_published = rerun.inside("training_folds", *cell) if inside else rerun.find("splits", *cell)
    return Line(cell, as_published, rerun.find("leak_free", *cell))


def _tuned(rerun: Rerun, selector: str, classifier: str, how: str, inside: bool = False) -> Line:
    find, part = (rerun.inside, "training_folds") if inside else (rerun.find, "tuned_splits")
    name = f"{classifier}, tuned"
    return Line(
        (classifier, CALIBRATIONS[how]),
        find(part, selector, name, calibrate=how),
        rerun.find("leak_free", selector, name, calibrate=how),
    )


def _tuned_table(rerun: Rerun, selector: str, inside: bool) -> TextTable:
    number = f"{8 if inside else 9}{'a' if selector == ALL else 'b'}"
    where = "cross-validated in the training part" if inside else "on the test part"
    title = f"Table {number}. Tuned and calibrated, {where}: {selector.lower()}"
    lines = [_tuned(rerun, selector, each, how, inside) for each in CLASSIFIERS for how in CALIBRATIONS]
    notes = [f"{NO_VALUES} As in the paper, naive Bayes is not tuned."]
    return stacked(rerun, f"table-{number}", title, ("Classifier", "Calibration"), lines, MEASURES, notes)


def _features_table(rerun: Rerun) -> TextTable:
    found, printed = line(rerun, ELIMINATED, CLASSIFIERS[0]), rerun.design.published["features"]
    once, by_fold = (each.kept_shares() if each else {} for each in (found.as_published, found.leak_free))
    rows: list[list[Value]] = [
        [
            name,
            "kept" if rerun.own and name in printed else "",
            "kept" if once.get(name) else "",
            100 * by_fold[name] if by_fold else None,
        ]
        for name in rerun.cohort.names
    ]
    columns = [
        "Predictor",
        published_label(rerun).capitalize(),
        "Rerun",
        "Leak-free, folds keeping it (%)",
    ]
    notes = [f"The paper keeps 9 of its 13 features and names seven: {', '.join(printed)}."]
    title = "Features kept by backward elimination at p < 0.05"
    return table(rerun, "features", title, columns, rows, [found.as_published, found.leak_free], notes, 0)


def _quoted_table(rerun: Rerun) -> TextTable:
    lines = []
    for classifier, printed in rerun.design.published["unnamed_metric"].items():
        for model, found in (
            ("all features, untuned", line(rerun, ALL, classifier)),
            ("eliminated, tuned, Platt", _tuned(rerun, ELIMINATED, classifier, "platt")),
        ):
            either = {"accuracy": printed, "auc": printed}
            lines.append(Line((classifier, model), found.as_published, found.leak_free, either))
    notes = ["The paper quotes these figures without naming the metric, so each is set against two."]
    measures = ACCURACY, percent("auc", "AUC")
    title = "The quoted 88, 88 and 87, as accuracy and as AUC"
    return side_by_side(rerun, "quoted", title, ("Classifier", "Model"), lines, measures, notes)


def _reliability_figure(rerun: Rerun) -> Exhibit:
    shown = {
        (classifier, how): _tuned(rerun, ELIMINATED, classifier, how).leak_free
        for classifier in CLASSIFIERS
        for how in CALIBRATIONS
    }

    def curves(classifier: str) -> Iterator[Series]:
        for how, colour, marker in zip(CALIBRATIONS, COLOURS, "os^", strict=False):
            result = shown[classifier, how]
            if result and result.scored.record.probabilities:
                tested = Assessment.of(result.comparison)
                bins = calibration_curve(
                    tested.y, result.scored.predictions().scores, tested.units, tested.weights
                )
                points = [each.predicted for each in bins], [each.observed.estimate for each in bins]
                yield Series(CALIBRATIONS[how], *points, colour, "thin", marker)
        yield Series("", (0, 1), (0, 1), COLOURS[-1], "dotted")

    panels = {classifier: list(curves(classifier)) for classifier in CLASSIFIERS}
    chart = Panels(ChartAxis("Predicted risk"), ChartAxis("Share with the event"), panels, 4, "Calibration")
    caption = (
        "Tuned models after backward elimination, in bins of at least ten patients. An uncalibrated SVM "
        "gives margins, not risks, and so has no curve."
    )
    return figure(rerun, "reliability", "Reliability curves", caption, chart, shown.values())


def _ann_table(rerun: Rerun) -> TextTable:
    printed = rerun.design.published["ann"]
    lines = [
        Line((each,), rerun.find("tuned_splits", each, "ANN"), rerun.find("leak_free", each, "ANN"), values)
        for each, values in ((ALL, printed), (ELIMINATED, {}))
    ]
    title = "Table 10. Artificial neural network"
    return stacked(rerun, "table-10", title, ["Features"], lines, MEASURES, _reached(rerun, lines))


def cnn_table(rerun: Rerun) -> TextTable:
    name, title = "table-11", "Table 11. Convolutional network, by number of convolution layers"
    if "cnn_splits" not in rerun.parts:
        return absent(rerun, name, title, "The CNN runs only with effort: full.")
    lines = [
        Line(
            (str(count),),
            rerun.find("cnn_splits", ALL, "CNN", layers=count),
            rerun.find("cnn_leak_free", ALL, "CNN", layers=count),
            rerun.design.published["cnn"].get(count, {}),
        )
        for count in LAYERS
    ]
    return stacked(rerun, name, title, ["Layers"], lines, MEASURES, _reached(rerun, lines))


def _reached(rerun: Rerun, lines: list[Line]) -> list[str]:
    return [
        f"{share:.0f}% of the splits reach the published {each.heading.removesuffix(' %').lower()} of "
        f"{found.published[each.metric]}%."
        for found in lines
        for each in MEASURES
        if rerun.own
        and (share := each.reaching(found.as_published, found.published.get(each.metric))) is not None
    ]


def _external_table(rerun: Rerun) -> TextTable:
    name, title = "external", "Validation on patients set aside"
    if "test_set" not in rerun.parts:
        return absent(
            rerun, name, title, "The study sets no patients aside: see validation in docs/papers.md."
        )
    tests, tested = rerun.parts["test_set"].splits.outer, Assessment.of(rerun.parts["test_set"])

    def cells(result: Result | None) -> list[Value]:
        if result is None or not result.ok:
            return [None] * (2 * len(tests))
        values: list[Value] = []
        scores = result.scored.predictions().scores
        for at, accuracy in enumerate(result.per_fold("accuracy")):
            one = tested.of_splits(at)
            values += [
                with_interval(one.auc_interval(one.auc(scores))) if one.informative else "undefined",
                100 * accuracy,
            ]
        return values

    shown = {
        (selector, each): rerun.find("test_set", selector, f"{each}, tuned", calibrate="platt")
        for selector in SELECTORS
        for each in CLASSIFIERS
    }
    rows = [[*labels, *cells(result)] for labels, result in shown.items()]
    columns = [*HEADINGS, *(f"{split.label}, {what}" for split in tests for what in ("AUC", "accuracy %"))]
    sizes = ", ".join(f"{split.label} {len(split.test):,}" for split in tests)
    notes = [
        f"Not in the paper. Tuned models with Platt calibration; AUC with DeLong's 95% interval. Patients: "
        f"{sizes}. Their blanks are filled from the development rows."
    ]
    return table(rerun, name, title, columns, rows, shown.values(), notes, 1)

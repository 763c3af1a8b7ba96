"""Tables 3 to 5 of Desuky and El Bakrawy (2016)."""

from cohortbench.analysis.papers.rerun import Rerun
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.papers.layouts import Line, Measure, percent, side_by_side, stacked

TECHNIQUES = ("Naive Bayes", "Simple logistic", "Multilayer perceptron", "J48")
HEADINGS = ("Technique", "Method")
ACCURACY = percent("accuracy", "Accuracy", 2)
F1_AND_AUC = (Measure("f1", "F1", digits=2, over_folds=True), Measure("auc", "AUC", digits=2))
RATES = (percent("sensitivity", "TPR", 2), percent("specificity", "TNR", 2), percent("g_mean", "G-mean", 2))
METHODS = (
    "Original and Boosted use every attribute; the paper quotes those rows from Harun and Alam (2015). "
    "SU is symmetrical uncertainty, RF ReliefF and IG information gain."
)
MAJORITY = "The last row is not the paper's: it predicts the commoner outcome for everyone."


def exhibits(rerun: Rerun) -> list[Exhibit]:
    coding = _coding(rerun)
    return [
        side_by_side(
            rerun,
            "table-3",
            "Table 3. Accuracy",
            HEADINGS,
            lines(rerun),
            [ACCURACY],
            [*coding, METHODS, MAJORITY],
        ),
        side_by_side(
            rerun,
            "table-4",
            "Table 4. F1 and AUC",
            HEADINGS,
            lines(rerun, ("Original", "Boosted", "RF", "SU", "IG")),
            F1_AND_AUC,
            [
                *coding,
                METHODS,
                MAJORITY,
                "F1 is that of the event, averaged over folds: 0 in a fold that finds none.",
            ],
        ),
        _svm_table(rerun),
    ]


def _coding(rerun: Rerun) -> list[str]:
    ordered = ", ".join(column.name for column in rerun.cohort.columns if column.kind == "ordinal")
    if not rerun.own or not ordered:
        return []
    return [
        f"This run reads {ordered} as ordered, and the paper as unordered, which changes the figures. To "
        f"match it, remove the dataset's `ordinal` setting."
    ]


def lines(rerun: Rerun, methods: tuple[str, ...] = ("Original", "Boosted", "SU", "RF", "IG")) -> list[Line]:
    def line(technique: str, method: str) -> Line:
        selector = "none" if method in ("Original", "Boosted") else method
        classifier = f"{technique}, boosted" if method == "Boosted" else technique
        printed = rerun.design.published["tables_3_and_4"].get(technique, {}).get(method, ())
        return Line(
            (technique, method),
            rerun.find("as_published", selector, classifier),
            rerun.find("leak_free", selector, classifier),
            dict(zip(("accuracy", "f1", "auc"), printed, strict=False)),
        )

    grid = [line(technique, method) for technique in TECHNIQUES for method in methods]
    return [*grid, line("Majority class", "Original")]


def _svm_table(rerun: Rerun) -> Exhibit:
    cells = {"Boosted SVM": ("none", "Boosted SVM", "class_weight")}
    cells |= {f"SVM ({ranker})": (ranker, "SVM", "none") for ranker in ("IG", "SU", "RF")}
    printed = rerun.design.published["table_5"]
    rows = [
        Line(
            (label,),
            rerun.find("training_rows", *cell),
            rerun.find("leak_free", *cell),
            {rate.metric: value for rate, value in zip(RATES, printed[label], strict=True)},
        )
        for label, cell in cells.items()
    ]
    notes = [
        *_coding(rerun),
        "The paper names no kernel. On its patients, WEKA's SVM with the PUK kernel gives the published SVM "
        "rows when scored on its own training rows: a likely explanation, not a proven one. WEKA's solver "
        "stops early with IG and SU, at a TPR of 44.3; run to convergence it gives 51.4 there too.",
        "The published boosted SVM is quoted from Zięba et al. (2014). The one here, AdaBoost over a "
        "class-weighted linear SVM, is an approximation.",
    ]
    return stacked(
        rerun, "table-5", "Table 5. Boosted SVM, and SVM after ranking", ["Method"], rows, RATES, notes
    )

"""Tables 2 to 4 of Hamidi and Daraei (2018). Every cost is worked out from counts."""

from itertools import zip_longest

import numpy as np

from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.arrays import Floats
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.papers.labels import absent, published_label, table, why_not
from cohortbench.report.papers.layouts import MEAN_AND_SD, mean_and_sd, percent
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import protocol_name
from cohortbench.specs.metrics import COUNTS, total_cost

SELECTORS = {"No selection": "none", "Selection": "Relief, then genetic"}
PARTS = ("as_published", "leak_free")
RATES = (percent("sensitivity", "sensitivity", 2), percent("accuracy", "accuracy", 2))
RULES = ("Treat all: cost", "Treat none: cost")
COST = (
    "Cost is FN × ratio + FP. Treat all calls everyone a case and treat none no one: a model is of use only "
    "where it costs less than both."
)


def exhibits(rerun: Rerun) -> list[Exhibit]:
    return [_weights_table(rerun), _plain_table(rerun), _cost_table(rerun), _counts_table(rerun)]


def _weights_table(rerun: Rerun) -> TextTable:
    name, title = "table-2", "Table 2. Features kept by Relief"
    relief = rerun.find("as_published", "Relief", "majority")
    if relief is None or not relief.ok:
        return absent(rerun, name, title, why_not(relief))
    folds = rerun.find("leak_free", "Relief", "majority")
    both = [rerun.find(part, SELECTORS["Selection"], "majority") for part in PARTS]
    final, by_fold, finally_by_fold = (
        each.kept_shares() if each else {} for each in (both[0], folds, both[1])
    )
    kept = relief.kept_shares()
    weights = {feature: weight for feature, weight in relief.ranking().items() if kept[feature]}
    largest = max(map(abs, weights.values())) or 1.0
    ours = [
        [
            feature,
            weight / largest,
            ("kept" if final[feature] else "dropped") if final else "",
            *(100 * shares[feature] if shares else None for shares in (by_fold, finally_by_fold)),
        ]
        for feature, weight in weights.items()
    ]
    printed = [[feature, float(weight)] for feature, weight in rerun.design.published["table_2"].items()]
    rows = [
        [rank, *mine, *(theirs or [None] * 2)]
        for rank, (mine, theirs) in enumerate(zip_longest(ours, printed[: len(ours)]), 1)
    ]
    columns = [
        *("Rank", "Feature, rerun", "Weight, rerun", "Genetic step, rerun"),
        *("Leak-free: folds where Relief keeps it (%)", "Leak-free: folds where both steps keep it (%)"),
        *(f"{what}, {published_label(rerun)}" for what in ("Feature", "Weight")),
    ]
    notes = [
        "Weights are divided by the largest, which is 1 in the paper too. The last two columns are the "
        "paper's own features at these ranks, as printed. It kept 64, and its genetic step 62 of those."
    ]
    return table(rerun, name, title, columns, rows, [relief, folds, *both], notes, (0, 0, 4, 0, 0, 0, 0, 4))


def with_and_without(rerun: Rerun, part: str, ratio: int | None, classifier: str = "SMO") -> list[Result]:
    """Without selection, then with it."""
    resampling, options = ("none", {}) if ratio is None else ("MetaCost", {"ratio": ratio})
    found = (rerun.find(part, each, classifier, resampling, **options) for each in SELECTORS.values())
    return [result for result in found if result]


def _plain_table(rerun: Rerun) -> TextTable:
    printed = rerun.design.published["table_3"]
    rows: list[list[Value]] = [[published_label(rerun), *(f"{each:.2f}" for each in printed)]]
    shown = []
    for part in PARTS:
        shown += (results := with_and_without(rerun, part, None))
        rows.append(
            [protocol_name(results[0].protocol), *(rate.text(each) for each in results for rate in RATES)]
        )
    columns = ["Figures", *(f"{selection}: {rate.heading}" for selection in SELECTORS for rate in RATES)]
    notes = [MEAN_AND_SD, *_thinning(shown[0])]
    return table(rerun, "table-3", "Table 3. SMO without costs", columns, rows, shown, notes)


def _cost_table(rerun: Rerun) -> TextTable:
    published = rerun.design.published
    cases, others = published["test_set"]
    rows: list[list[Value]] = []
    shown = []
    for ratio, printed in published["table_4"].items():
        texts = [f"{each:,}" if at % 3 == 2 else f"{each:.2f}" for at, each in enumerate(printed)]
        simple = rules(cases, others, ratio)
        rows.append([f"{ratio}:1", published_label(rerun), *texts, *(f"{each:,.0f}" for each in simple)])
        for part in PARTS:
            shown += (results := with_and_without(rerun, part, ratio))
            texts = [
                text
                for each in results
                for text in (*(rate.text(each) for rate in RATES), _cost_text(each, ratio))
            ]
            simple = rules(*tested(results[0]), ratio)
            rows.append(
                [
                    f"{ratio}:1",
                    protocol_name(results[0].protocol),
                    *texts,
                    *(f"{each:,.0f}" for each in simple),
                ]
            )
    headings = [*(rate.heading for rate in RATES), "cost"]
    columns = ["Cost ratio", "Figures", *(f"{one}: {each}" for one in SELECTORS for each in headings), *RULES]
    sizes = [
        cases + others,
        *(sum(tested(with_and_without(rerun, part, None)[0])) for part in PARTS),
    ]
    notes = [
        COST,
        "Costs are totals over {:,.0f} patients in the paper, {:,.0f} in the rerun and {:,.0f} leak-free, so "
        "compare them along a row.".format(*sizes),
        "An SVM's ten bags give hard votes, so every ratio above 9 relabels the same rows: sensitivity and "
        "accuracy do not change with the ratio.",
        MEAN_AND_SD,
        *_thinning(shown[0]),
    ]
    return table(rerun, "table-4", "Table 4. SMO under MetaCost", columns, rows, shown, notes)


def _counts_table(rerun: Rerun) -> TextTable:
    rows: list[list[Value]] = []
    shown = []
    for classifier, part in (("SMO", PARTS[0]), ("SMO", PARTS[1]), ("Logistic regression", PARTS[1])):
        for at, selection in enumerate(SELECTORS):
            for ratio in rerun.design.published["table_4"]:
                shown.append(result := with_and_without(rerun, part, ratio, classifier)[at])
                labels = [classifier, protocol_name(result.protocol), selection, f"{ratio}:1"]
                counts = [result.mean(count) for count in COUNTS]
                cost = float(costs(result, ratio).mean())
                rows.append([*labels, *counts, cost, *rules(*tested(result), ratio)])
    columns = ["Classifier", "Figures", "Features", "Cost ratio", *map(str.upper, COUNTS), "Cost", *RULES]
    notes = [
        f"Counts are means over seeds. {COST}",
        "Logistic regression is not in the paper. Its bags give probabilities, which tell the ratios apart.",
    ]
    return table(rerun, "counts", "The counts behind Table 4", columns, rows, shown, notes, 1)


def costs(result: Result, ratio: float) -> Floats:
    """The total cost for each seed."""
    return total_cost(result.by_seed("fn"), result.by_seed("fp"), ratio)


def _cost_text(result: Result, ratio: float) -> str:
    return mean_and_sd(costs(result, ratio), 0, result.protocol.as_published is not None) if result.ok else ""


def rules(cases: float, others: float, ratio: float) -> tuple[float, float]:
    """The costs of treating all, and of treating none."""
    return total_cost(0.0, others, ratio), total_cost(cases, 0.0, ratio)


def tested(result: Result) -> tuple[float, float]:
    """Cases and others among the patients that one seed tests."""
    return result.comparison.splits.tested(result.comparison.cohort.y)


def _thinning(result: Result) -> list[str]:
    if not result.ok:
        return []
    share, rows = (np.mean(result.per_fold(fact)) for fact in ("training_prevalence", "training_rows"))
    return [
        f"After thinning, events are {share:.1%} of the {rows:,.0f} training rows. Test rows are left alone."
    ]

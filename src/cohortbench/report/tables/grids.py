"""Every cell beside the others: selector by classifier, resampling and cost tables."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.results import Comparison
from cohortbench.config.sections import Metric
from cohortbench.plan.studies import Part, Study
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.names import method_names
from cohortbench.report.text.wording import heading, metric_name, protocol_name, ratio_name
from cohortbench.specs.metrics import METRICS, total_cost

SELECTOR, CLASSIFIER, RESAMPLING = range(3)
AXES = ("Selector", "Classifier", "Resampling")
AVERAGED = ("auc", "sensitivity", "specificity", "balanced_accuracy", "brier")
NAIVE = "The best of many scores is flattered by the search."


def score_of(scored: Candidate, metric: Metric) -> float | None:
    return cost_of(scored, metric.ratio) if metric.ratio else scored.record.metrics.get(metric.name)


def cost_of(scored: Candidate, ratio: float) -> float | None:
    missed, false_alarms = scored.record.metrics.get("fn"), scored.record.metrics.get("fp")
    return None if missed is None or false_alarms is None else total_cost(missed, false_alarms, ratio)


def grid_tables(comparison: Comparison, study: Study) -> list[TextTable]:
    tables = [selector_table(comparison, study), resampling_table(comparison, study)]
    return [*tables, cost_table(comparison, study)] if study.ratios else tables


def selector_table(comparison: Comparison, study: Study) -> TextTable:
    """Every cell's score: selectors by classifiers, once for each resampling."""
    metric, classifiers = study.settings.metric, names_along(study, comparison.cells, CLASSIFIER)
    scores: dict[tuple[str, str], dict[str, float | None]] = {}
    for each in comparison.cells:
        selector, classifier, resampling = method_names(study).of_cell(each.cell)
        scores.setdefault((resampling, selector), {})[classifier] = score_of(each, metric)
    order = {label: at for at, label in enumerate(names_along(study, comparison.cells, RESAMPLING))}
    rows: list[list[Value]] = [
        [*key, *map(scores[key].get, classifiers)] for key in sorted(scores, key=lambda key: order[key[0]])
    ]
    title = f"{heading(metric_name(metric))} by selector and classifier"
    name, title = name_and_title(comparison, study, "selector-by-classifier", title)
    notes = [NAIVE, "An empty place has no score; scores.csv gives the reason for a skipped or failed cell."]
    columns = ("Resampling", "Selector", *classifiers)
    return TextTable(name, title, columns, rows, notes, 1 if metric.ratio else 3)


def resampling_table(comparison: Comparison, study: Study) -> TextTable:
    groups: dict[str, list[Candidate]] = {
        label: [] for label in names_along(study, comparison.cells, RESAMPLING)
    }
    for each in comparison.scored:
        groups[method_names(study).of(each.cell.resampling)].append(each)

    def partners(each: Candidate) -> tuple[str, str]:
        return each.cell.selector.label, each.cell.classifier.label

    unresampled = {partners(each): each for each in groups.get("none", ())}

    def change(each: Candidate) -> float | None:
        twin = unresampled.get(partners(each))
        after, before = each.record.metrics["auc"], twin.record.metrics["auc"] if twin else None
        return None if after is None or before is None else after - before

    rows: list[list[Value]] = [
        [
            label,
            len(cells),
            *(_mean(each.record.metrics[name] for each in cells) for name in AVERAGED),
            _mean(map(change, cells)),
        ]
        for label, cells in groups.items()
    ]
    columns = ("Resampling", "Cells", *(heading(METRICS[name].title) for name in AVERAGED), "Change in AUC")
    note = (
        "Means over the scored cells, each at its own cut-off and with its probabilities as they came. The "
        "change is against the same selector and classifier without resampling."
    )
    return TextTable(
        *name_and_title(comparison, study, "resampling", "Mean scores by resampling"), columns, rows, [note]
    )


def cost_table(comparison: Comparison, study: Study) -> TextTable:
    """Every cell's total cost at every ratio, whichever ratio it was trained for."""
    ratios, splits = study.ratios, comparison.splits
    events, others = splits.tested(comparison.cohort.y)
    rows: list[list[Value]] = [
        [policy, "", "", missed, false_alarms, *(total_cost(missed, false_alarms, ratio) for ratio in ratios)]
        for policy, missed, false_alarms in (("treat everyone", 0.0, others), ("treat no one", events, 0.0))
    ]
    rows += [
        [
            *method_names(study).of_cell(each.cell),
            *map(each.record.metrics.get, ("fn", "fp")),
            *(cost_of(each, ratio) for ratio in ratios),
        ]
        for each in comparison.cells
    ]
    columns = (*AXES, "Missed events", "False alarms", *(f"Cost at {ratio_name(ratio)}" for ratio in ratios))
    note = (
        "Cost is ratio × missed events + false alarms. Counts are totals over the test rows, "
        "averaged over repeats."
    )
    return TextTable(
        *name_and_title(comparison, study, "cost", "Total cost by ratio"), columns, rows, [note, NAIVE], 1
    )


def name_and_title(comparison: Comparison, study: Study, name: str, title: str) -> tuple[str, str]:
    """A design has several parts, of which some are flawed: their tables say which they belong to."""
    dataset, part = comparison.dataset, comparison.part
    if study.design:
        return f"{dataset}-{part.name}-{name}", f"{title}: {dataset}, {part_name(part)}"
    return f"{dataset}-{name}", f"{title}: {dataset}"


def part_name(part: Part) -> str:
    """Its protocol, and its own name where that says more: rerun, tuned splits."""
    own = part.name.replace("_", " ").removesuffix(part.protocol.label.replace("-", " ")).strip()
    return ", ".join(filter(None, [protocol_name(part.protocol), own]))


def names_along(study: Study, cells: Sequence[Candidate], axis: int) -> list[str]:
    return list(dict.fromkeys(method_names(study).of(each.cell.choices[axis]) for each in cells))


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None

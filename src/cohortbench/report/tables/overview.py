"""The tables about a whole study: its winners, mean ranks, problems and methods."""

from collections.abc import Mapping
from dataclasses import replace

from cohortbench.analysis.answers import Ranking, Recommended, Winner
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import Verdict
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.estimates import interval_text, is_set_aside
from cohortbench.report.text.names import method_names, options_text
from cohortbench.report.text.wording import heading, in_words, protocol_name


def overview_table(comparisons: Mapping[str, Comparison], verdicts: Mapping[str, Verdict]) -> TextTable:
    rows: list[list[Value]] = []
    aside = all(map(is_set_aside, verdicts.values()))
    for dataset, verdict in verdicts.items():
        y, winner, events = comparisons[dataset].cohort.y, verdict.winner, verdict.events
        cautions = ["too few patients"] * (events.too_few_to_choose or events.too_few_to_test)
        model = verdict.model
        recommended = (
            [model.name, interval_text(model.auc)] if isinstance(model, Recommended) else ["none", ""]
        )
        if isinstance(model, Recommended) and not model.beats_chance:
            cautions.append("not shown to beat chance" if model.auc else "no honest estimate")
        scores: list[Value] = ["no winner", "", None]
        if isinstance(winner, Winner):
            scores = [winner.cell.cell.label, interval_text(winner.auc), winner.auc_naive]
        rows.append(
            [dataset, len(y), int(y.sum()), *recommended, "; ".join(cautions), *scores[: 2 if aside else 3]]
        )
    searched = ["Set-aside AUC (95% interval)"] if aside else ["Nested AUC (95% interval)", "Naive AUC"]
    columns = ("Cohort", "Rows", "Events", "Model", "Its AUC", "Caution", "Winner", *searched)
    return TextTable(
        "winners", "The recommended model and the search's winner in each cohort", columns, rows, digits=2
    )


def rank_table(ranking: Ranking) -> TextTable:
    rows: list[list[Value]] = [[each.method, each.mean_rank, *each.ranks] for each in ranking.methods]
    notes = ["1 is best. Ranks describe these cohorts, and are no test of a difference."]
    if ranking.left_out:
        notes.append(f"Left out, for lack of a score in some cohort: {', '.join(ranking.left_out)}.")
    columns = (heading(ranking.axis), "Mean rank", *ranking.datasets)
    return TextTable(f"ranks-{ranking.axis}", f"Mean rank by {ranking.axis}", columns, rows, notes, 1)


def problem_table(results: StudyResults) -> TextTable:
    """A row for each reason or warning, failures first."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    names = method_names(results.study)
    for comparison in results.comparisons:
        where = comparison.dataset
        if results.study.design:
            where += f" ({protocol_name(comparison.part.protocol)})"
        for each in dict.fromkeys([*comparison.cells, *comparison.companions.values()]):
            record = each.record
            said = (
                [("warning", text) for text in record.warnings]
                if each.ok
                else [(record.status, record.reason)]
            )
            for kind, text in said:
                groups.setdefault((kind, where, text), []).append(" + ".join(names.of_cell(each.cell)))
    rows: list[list[Value]] = [
        [where, kind, len(labels), text, in_words(labels, 2)]
        for (kind, where, text), labels in sorted(groups.items(), key=lambda group: group[0][0])
    ]
    columns = ("Dataset", "Status", "Cells", "Reason", "Which")
    return TextTable("problems", "Failed and skipped cells, and warnings", columns, rows)


def methods_table(results: StudyResults) -> TextTable:
    """Each method with every option, the defaults included."""
    choices = {(each.axis, each.label): each for cell in results.study.every_cell for each in cell.choices}
    rows: list[list[Value]] = [
        [
            axis,
            method_names(results.study).of(choice),
            choice.spec.summary.replace("`", ""),
            options_text(replace(choice, given=choice.settings)),
            choice.spec.source.replace("`", ""),
        ]
        for (axis, _), choice in sorted(choices.items(), key=lambda item: item[0][0])
        if choice.name != "none"
    ]
    return TextTable(
        "methods",
        "The methods and their settings",
        ("Kind", "Method", "What it does", "Settings", "After"),
        rows,
    )

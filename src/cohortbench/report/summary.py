"""summary.json, and the table that sets the cohorts' winners side by side."""

from collections.abc import Mapping
from typing import Any

from cohortbench.analysis.answers import Rivals, Winner
from cohortbench.analysis.inference import Interval
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.verdict import Verdict
from cohortbench.plan.studies import Study
from cohortbench.report.estimates import interval_text
from cohortbench.report.sentences import brief
from cohortbench.report.tables import TextTable, Value
from cohortbench.report.wording import finite


def dataset_summary(comparison: Comparison, study: Study, verdict: Verdict | None) -> dict[str, Any]:
    """A design has no verdict."""
    cohort = comparison.cohort
    entry: dict[str, Any] = {
        "rows": len(cohort.y),
        "events": int(cohort.y.sum()),
        "features": cohort.names,
        "winner": None,
        "left_out": cohort.left_out,
        "notes": cohort.notes,
    }
    if verdict is None:
        label = stand_in_label(study, comparison.dataset)
        return entry | {"stand_in": bool(label), "headline": [label] if label else [], "verdict": []}
    said = brief(verdict)
    return entry | {
        "winner": _winner(verdict.winner, verdict) if isinstance(verdict.winner, Winner) else None,
        "too_few_events": verdict.events.too_few_to_choose or verdict.events.too_few_to_test,
        "headline": [said.headline, *said.cautions],
        "verdict": [f"{each.question} {each.short} {each.text}".strip() for each in said.answers],
    }


def stand_in_label(study: Study, dataset: str) -> str:
    """Empty unless the study is a design, run on other patients than its paper's."""
    if study.design is None or any(
        each.name == dataset and each.source.public and dataset in study.design.own_datasets
        for each in study.samples
    ):
        return ""
    return (
        f"Stand-in: {dataset} is not the paper's own cohort, so its figures cannot confirm or "
        "refute the paper's."
    )


def overview_table(comparisons: Mapping[str, Comparison], verdicts: Mapping[str, Verdict]) -> TextTable:
    rows: list[list[Value]] = []
    for dataset, verdict in verdicts.items():
        y, winner, events = comparisons[dataset].cohort.y, verdict.winner, verdict.events
        cautions = ["too few events"] * (events.too_few_to_choose or events.too_few_to_test)
        scores: list[Value] = ["no winner", "", None]
        if isinstance(winner, Winner):
            scores = [winner.cell.cell.label, interval_text(winner.auc), winner.auc_naive]
            if not winner.beats_chance:
                cautions.append("not shown to beat chance" if winner.auc else "no honest estimate")
        rows.append([dataset, len(y), int(y.sum()), *scores, "; ".join(cautions)])
    columns = ("Cohort", "Rows", "Events", "Winner", "Nested AUC (95% interval)", "Naive AUC", "Caution")
    return TextTable("winners", "The winner in each cohort", columns, rows, digits=2)


def _winner(winner: Winner, verdict: Verdict) -> dict[str, Any]:
    cell = winner.cell.cell
    simpler = verdict.rivals.recommended if isinstance(verdict.rivals, Rivals) else None
    return {
        "cell": cell.file,
        **_estimates("auc", winner.auc, winner.auc_naive),
        **{choice.axis: choice.label for choice in cell.choices},
        "metric": verdict.metric.name,
        "ratio": verdict.metric.ratio,
        **_estimates("score", winner.score, winner.score_naive),
        "candidates": winner.candidates,
        "beats_chance": winner.beats_chance,
        "why_no_estimate": winner.why_no_estimate or None,
        "simpler": simpler.cell.cell.file if simpler else None,
    }


def _estimates(name: str, nested: Interval | None, naive: float | None) -> dict[str, Any]:
    return {
        name: finite(nested.estimate) if nested else None,
        f"{name}_interval": [finite(nested.low), finite(nested.high)] if nested else None,
        f"{name}_naive": finite(naive),
    }

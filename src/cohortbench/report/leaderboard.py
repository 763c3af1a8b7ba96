"""Every cell of a study as the page's script needs it, and the cells that have no score or a warning."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.config.sections import Metric
from cohortbench.plan.studies import Study
from cohortbench.report.grids import AXES, score_of
from cohortbench.report.tables import TextTable, Value
from cohortbench.report.wording import finite, heading, in_words, metric_name

SHOWN = ("auc", "sensitivity", "specificity", "accuracy", "f1", "average_precision", "brier")
PRINTED = 10  # rows of each dataset and part, where there is no script to turn the pages


@dataclass(frozen=True)
class Leaderboard:
    """`data` is described in templates/leaderboard.js; `top` stands in for it on paper."""

    data: dict[str, Any]
    top: list[TextTable]


def leaderboard(results: StudyResults, winners: Collection[str]) -> Leaderboard:
    """`winners` are the files of the cells to mark."""
    study = results.study
    metrics = _metrics(study)
    facets = ["Dataset", *AXES, "Status", *(["Protocol", "Part"] if study.design else [])]
    words: dict[str, int] = {}
    rows, top = [], []
    for comparison in sorted(results.comparisons, key=lambda each: bool(each.part.protocol.as_published)):
        cells, part = _in_order(comparison, study), comparison.part
        top.append(_top(comparison, study, cells[:PRINTED], metrics[:5]))
        for each in cells:
            record = each.record
            labels = [comparison.dataset, *(choice.label for choice in each.cell.choices), record.status]
            labels += [part.protocol.label, part.name] if study.design else []
            texts = [*labels, record.reason or " ".join(record.warnings)]
            scores = (finite(score_of(each, metric)) for metric in metrics)
            rows.append(
                [
                    [words.setdefault(text, len(words)) for text in texts],
                    [None if score is None else round(score, 6) for score in scores],
                    int(each.cell.file in winners),
                    int(bool(part.protocol.as_published)),
                ]
            )
    columns = [
        {
            "name": heading(metric_name(each)),
            "digits": _digits(each),
            "lowerFirst": not each.higher_is_better,
        }
        for each in metrics
    ]
    return Leaderboard({"facets": facets, "metrics": columns, "words": list(words), "rows": rows}, top)


def problem_table(results: StudyResults) -> TextTable:
    """A row for each reason or warning, failures first."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for comparison in results.comparisons:
        where = comparison.dataset
        if results.study.design:
            where += f" ({comparison.part.protocol.label})"
        for each in _with_baseline(comparison):
            record = each.record
            said = (
                [("warning", text) for text in record.warnings]
                if each.ok
                else [(record.status, record.reason)]
            )
            for kind, text in said:
                groups.setdefault((kind, where, text), []).append(each.cell.label)
    rows: list[list[Value]] = [
        [where, kind, len(labels), text, in_words(labels, 2)]
        for (kind, where, text), labels in sorted(groups.items(), key=lambda group: group[0][0])
    ]
    columns = ("Dataset", "Status", "Cells", "Reason", "Which")
    return TextTable("problems", "Failed and skipped cells, and warnings", columns, rows)


def _with_baseline(comparison: Comparison) -> Iterator[Candidate]:
    yield from comparison.cells
    if comparison.baseline and all(each.cell is not comparison.baseline.cell for each in comparison.cells):
        yield comparison.baseline


def _metrics(study: Study) -> list[Metric]:
    others = [
        *(Metric(name=name, ratio=None) for name in SHOWN),
        *(Metric(name="cost", ratio=at) for at in study.ratios),
    ]
    return [
        study.settings.metric,
        *(each for each in others if metric_name(each) != metric_name(study.settings.metric)),
    ]


def _digits(metric: Metric) -> int:
    return 1 if metric.ratio else 3


def _in_order(comparison: Comparison, study: Study) -> list[Candidate]:
    """Best first; but a design ranks nothing, and keeps its paper's order."""
    metric = study.settings.metric

    def place(each: Candidate) -> tuple[bool, float]:
        score = score_of(each, metric)
        return score is None, (score or 0.0) * (-1 if metric.higher_is_better else 1)

    return list(comparison.cells) if study.design else sorted(comparison.cells, key=place)


def _top(comparison: Comparison, study: Study, cells: list[Candidate], metrics: list[Metric]) -> TextTable:
    part = comparison.part
    title = comparison.dataset + (f", {part.name} ({part.protocol.label})" if study.design else "")
    if len(cells) < len(comparison.cells):
        title += f": the first {len(cells)} of {len(comparison.cells):,} cells"
    rows: list[list[Value]] = [
        [*(choice.label for choice in each.cell.choices), each.record.status]
        + [score_of(each, metric) for metric in metrics]
        for each in cells
    ]
    columns = (*AXES, "Status", *(heading(metric_name(metric)) for metric in metrics))
    return TextTable("top", title, columns, rows, digits=[0, 0, 0, 0, *map(_digits, metrics)])

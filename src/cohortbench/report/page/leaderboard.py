"""Every cell of a study as the page's script needs it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.config.sections import Metric
from cohortbench.plan.studies import Study
from cohortbench.report.tables.grids import AXES, part_name, score_of
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.names import method_names
from cohortbench.report.text.wording import finite, heading, metric_name

SHOWN = ("auc", "sensitivity", "specificity", "accuracy", "f1", "average_precision", "brier")
PRINTED = 10  # rows of each dataset and part, where there is no script to turn the pages


@dataclass(frozen=True)
class Leaderboard:
    """`data` is described in templates/leaderboard.js; `top` stands in for it where no script runs."""

    data: dict[str, Any]
    top: list[TextTable]


def leaderboard(results: StudyResults, winners: Collection[str]) -> Leaderboard:
    """`winners` are the files of the cells to mark."""
    study = results.study
    metrics = _metrics(study)
    facets = ["Dataset", *AXES, "Status", *(["Protocol"] if study.design else [])]
    words: dict[str, int] = {}
    rows, top = [], []
    for comparison in sorted(results.comparisons, key=lambda each: bool(each.part.protocol.as_published)):
        cells, part = _in_order(comparison, study), comparison.part
        top.append(_top(comparison, study, cells[:PRINTED], metrics[:5]))
        for each in cells:
            record = each.record
            labels = [comparison.dataset, *method_names(study).of_cell(each.cell), record.status]
            labels += [part_name(part)] if study.design else []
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
    title = comparison.dataset + (f" ({part_name(part)})" if study.design else "")
    if len(cells) < len(comparison.cells):
        title += f": the first {len(cells)} of {len(comparison.cells):,} cells"
    rows: list[list[Value]] = [
        [*method_names(study).of_cell(each.cell), each.record.status]
        + [score_of(each, metric) for metric in metrics]
        for each in cells
    ]
    columns = (*AXES, "Status", *(heading(metric_name(metric)) for metric in metrics))
    return TextTable("top", title, columns, rows, digits=[0, 0, 0, 0, *map(_digits, metrics)])

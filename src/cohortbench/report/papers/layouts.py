"""Two ways to set published, rerun and leak-free figures together: in columns, or in rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.arrays import Floats
from cohortbench.report.papers.labels import published_label, table
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import protocol_name
from cohortbench.specs.metrics import METRICS

MEAN_AND_SD = "Rerun figures are means over seeds, with the SD in brackets."


@dataclass(frozen=True)
class Measure:
    """A metric as a paper prints it."""

    metric: str
    heading: str
    scale: float = 1.0
    digits: int = 3
    over_folds: bool = False

    def by_seed(self, result: Result | None) -> Floats:
        """The values of the seeds that define the metric."""
        values = result.by_seed(self.metric, self.over_folds) if result else np.empty(0)
        return self.scale * values[~np.isnan(values)]

    def mean(self, result: Result | None) -> float | None:
        values = self.by_seed(result)
        return float(values.mean()) if len(values) else None

    def sd(self, result: Result | None) -> float | None:
        values = self.by_seed(result)
        return float(values.std(ddof=1)) if len(values) > 1 else None

    def reaching(self, result: Result | None, published: float | None) -> float | None:
        """The percentage of seeds at or above a published figure, at the precision printed."""
        values = self.by_seed(result).round(self.digits)
        return None if published is None or not len(values) else 100 * float(np.mean(values >= published))

    def text(self, result: Result | None) -> str:
        if result is None or not result.ok:
            return ""
        return mean_and_sd(self.by_seed(result), self.digits, result.protocol.as_published is not None)


def percent(metric: str, heading: str, digits: int = 1) -> Measure:
    return Measure(metric, f"{heading} %", 100, digits)


ACCURACY = percent("accuracy", "Accuracy")
SENSITIVITY = percent("sensitivity", "Sensitivity")
SPECIFICITY = percent("specificity", "Specificity")
PRECISION = percent("precision", "Precision")
RECALL = percent("sensitivity", "Recall")
F1 = percent("f1", "F1")
AUC = Measure("auc", "AUC")


@dataclass(frozen=True)
class Line:
    """A row of a paper's table. `published` is by metric, in the units that the table prints."""

    labels: Sequence[str]
    as_published: Result | None
    leak_free: Result | None
    published: Mapping[str, float] = field(default_factory=dict)


def mean_and_sd(values: Floats, digits: int, spread: bool = True) -> str:
    if not len(values):
        return "undefined"
    mean = f"{values.mean():,.{digits}f}"
    return f"{mean} ({values.std(ddof=1):,.{digits}f})" if spread and len(values) > 1 else mean


def side_by_side(
    rerun: Rerun,
    name: str,
    title: str,
    headings: Sequence[str],
    lines: Sequence[Line],
    measures: Sequence[Measure],
    notes: Sequence[str] = (),
) -> TextTable:
    """A row per line, and for each measure a column per set of figures."""
    columns: list[tuple[str, int, list[Value]]] = [
        (heading, 0, [line.labels[at] for line in lines]) for at, heading in enumerate(headings)
    ]
    for measure in measures:
        heading, digits = measure.heading, measure.digits
        printed = [line.published.get(measure.metric) for line in lines]
        columns += [
            (f"{heading}, {published_label(rerun)}", digits, [each and float(each) for each in printed]),
            (f"{heading}, rerun", digits, [measure.mean(line.as_published) for line in lines]),
            (f"{heading}, rerun SD", digits, [measure.sd(line.as_published) for line in lines]),
        ]
        if rerun.own:
            shares: list[Value] = [
                measure.reaching(line.as_published, each) for line, each in zip(lines, printed, strict=True)
            ]
            columns.append((f"{heading}, seeds ≥ published (%)", 1, shares))
        columns.append((f"{heading}, leak-free", digits, [measure.mean(line.leak_free) for line in lines]))
    names, places, values = zip(*columns, strict=True)
    return table(rerun, name, title, names, list(zip(*values, strict=True)), _results(lines), notes, places)


def stacked(
    rerun: Rerun,
    name: str,
    title: str,
    headings: Sequence[str],
    lines: Sequence[Line],
    measures: Sequence[Measure],
    notes: Sequence[str] = (),
) -> TextTable:
    """A column per measure, and for each line a row per set of figures."""
    rows: list[list[Value]] = []
    for line in lines:
        if line.published:
            printed = (_printed(line.published.get(each.metric), each.digits) for each in measures)
            rows.append([*line.labels, published_label(rerun), *printed])
        for result in (line.as_published, line.leak_free):
            if result:
                rows.append([*line.labels, figures_of(result), *(each.text(result) for each in measures)])
    if any(each.sd(line.as_published) is not None for line in lines for each in measures):
        notes = [*notes, MEAN_AND_SD]
    undefined = [
        f"{each.heading.removesuffix(' %')} is undefined, and left out of any mean, where "
        f"{METRICS[each.metric].undefined}."
        for each in measures
        if any(
            result and result.ok and np.isnan(result.by_seed(each.metric)).any() for result in _results(lines)
        )
    ]
    columns = [*headings, "Figures", *(each.heading for each in measures)]
    return table(rerun, name, title, columns, rows, _results(lines), [*notes, *undefined])


def figures_of(result: Result) -> str:
    flaws = result.protocol.as_published
    return protocol_name(result.protocol) + (
        ", training rows" if flaws and flaws.score_on_training_rows else ""
    )


def _printed(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def _results(lines: Sequence[Line]) -> list[Result | None]:
    return [result for line in lines for result in (line.as_published, line.leak_free)]

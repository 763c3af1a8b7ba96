"""What every exhibit of a paper says about itself: whose patients, which protocol, and what did not run."""

from collections.abc import Iterable, Sequence

from cohortbench.analysis.inference import Interval
from cohortbench.analysis.papers.rerun import Rerun, Result
from cohortbench.report.figures.figure import Chart, Figure
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import protocol_name
from cohortbench.words import counted

WARNINGS_SHOWN = 3


def table(
    rerun: Rerun,
    name: str,
    title: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[Value]],
    results: Iterable[Result | None] = (),
    notes: Sequence[str] = (),
    digits: int | Sequence[int] = 3,
) -> TextTable:
    """`results` are the cells that the table shows."""
    notes = [*notes, *_about(results), *_status(rerun)]
    return TextTable(f"{rerun.cohort_spec.name}-{name}", _titled(rerun, title), columns, rows, notes, digits)


def figure(
    rerun: Rerun,
    name: str,
    title: str,
    caption: str,
    chart: Chart,
    results: Iterable[Result | None] = (),
) -> Figure:
    caption = " ".join([caption, *_about(results)])
    return Figure(f"{rerun.cohort_spec.name}-{name}", _titled(rerun, title), caption, chart)


def absent(rerun: Rerun, name: str, title: str, reason: str) -> TextTable:
    """In place of a table or figure that cannot be made."""
    return table(rerun, name, title, ["Not available"], [[reason]])


def why_not(result: Result | None) -> str:
    return result.scored.record.reason if result else "This run has no such cell."


def published_label(rerun: Rerun) -> str:
    return "published" if rerun.own else "published (other patients)"


def with_shares(kept: dict[str, float]) -> list[str]:
    return [f"{name} ({share:.0%})" for name, share in kept.items()]


def with_interval(interval: Interval) -> str:
    return f"{interval.estimate:z.3f} ({interval.low:z.3f} to {interval.high:z.3f})"


def _titled(rerun: Rerun, title: str) -> str:
    marks = [rerun.cohort_spec.name, *["stand-in"] * (not rerun.own), *["quick effort"] * rerun.quick]
    return f"{title} ({', '.join(marks)})"


def _status(rerun: Rerun) -> list[str]:
    lines = []
    if not rerun.own:
        lines.append(f"Stand-in: the paper studied other patients than those of {rerun.cohort_spec.name}.")
    if rerun.quick:
        lines.append("Quick effort: fewer repeats and smaller searches than at full effort.")
    return [" ".join(lines)] if lines else []


def _about(results: Iterable[Result | None]) -> list[str]:
    shown = [result for result in results if result]
    flawed_first = sorted(shown, key=lambda result: not result.protocol.as_published)
    protocols = dict.fromkeys(map(_protocol, flawed_first))
    stopped = dict.fromkeys(
        f"Left empty, as the cell was {'skipped' if record.status == 'skipped' else 'stopped by an error'}: "
        f"{record.reason}"
        for record in (result.scored.record for result in shown if not result.ok)
    )
    warnings: dict[str, dict[str, None]] = {}
    for result in flawed_first:
        for text in result.scored.record.warnings:
            warnings.setdefault(text, {})[protocol_name(result.protocol)] = None
    lines = [f"In some {' and '.join(under)} fits: {text}" for text, under in warnings.items()][
        :WARNINGS_SHOWN
    ]
    if len(warnings) > WARNINGS_SHOWN:
        lines.append("scores.csv has further warnings.")
    return [*protocols, *stopped, *lines]


def _protocol(result: Result) -> str:
    by, flaws = result.protocol.validation, result.protocol.as_published
    if flaws and flaws.score_on_training_rows:
        scheme = "one fit, scored on its own training rows"
    elif by.holdout:
        scheme = counted(by.repeats, f"random {100 - 100 * by.holdout:.0f}/{100 * by.holdout:.0f} split")
        scheme = (
            f"{by.folds}-fold cross-validation in the training part of {scheme}" if result.inside else scheme
        )
    elif by.fixed_test:
        scheme = "one fit to the development rows, scored on the patients set aside"
    else:
        scheme = f"{by.folds}-fold cross-validation" + (f" with {by.repeats} seeds" if by.repeats > 1 else "")
    if not flaws:
        return f"Leak-free: {scheme}; every step learns from training rows only."
    steps = [scheme]
    if flaws.select_on_all_rows:
        steps.append("imputation and selection see all rows, test rows included")
    if flaws.thin:
        steps.append("training events are thinned")
    return f"Rerun: {'; '.join(steps)}."

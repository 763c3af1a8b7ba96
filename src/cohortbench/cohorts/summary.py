"""A cohort in a few lines, for `cohortbench check` and the start of a run."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from cohortbench.cohorts.cohort import Cohort, Horizon
from cohortbench.cohorts.findings import BOOKKEEPING, DATE, IDENTIFIER, UNLISTED
from cohortbench.cohorts.follow_up import median_follow_up
from cohortbench.metrics.censoring import Weights
from cohortbench.outcomes import FollowUp
from cohortbench.words import counted, listing


def describe(cohort: Cohort) -> list[str]:
    """The first line names the cohort; the others are indented under it."""
    rows, events = len(cohort.y), int(cohort.y.sum())
    kinds = Counter(column.kind for column in cohort.columns)
    types = ", ".join(f"{kinds[kind]:,} {kind}" for kind in ("numeric", "nominal", "ordinal") if kinds[kind])
    lines = [
        *left_out_lines(cohort.left_out),
        f"{counted(len(cohort.columns), 'predictor')}: {types}.",
        _blanks(cohort),
    ]
    if isinstance(cohort.outcome, FollowUp) and cohort.horizon:
        lines += _follow_up(cohort.outcome.rows(cohort.own_rows), cohort.horizon)
    if cohort.groups is not None:
        lines.append(
            f"The rows form {counted(len(np.unique(cohort.groups)), 'group')}, which no split divides."
        )
    if cohort.partition:
        sides = [
            (name, cohort.y[cohort.partition.codes == at]) for at, name in enumerate(cohort.partition.names)
        ]
        sizes = [f"{name} ({counted(len(y), 'row')}, {counted(int(y.sum()), 'event')})" for name, y in sides]
        lines.append(f"Validation sets: {listing(sizes, quote=False)}.")
    for score in cohort.scores:
        scored = counted(int(np.isfinite(score.values).sum()), "row")
        lines.append(f"Clinical score {score.name} on {scored}. {score.note}".strip())
    heading = f"{cohort.name}: {counted(rows, 'row')}, {counted(events, 'event')}"
    heading += f" ({events / rows:.1%})" * bool(cohort.outcome.known.all())
    return [heading, *(f"  {line}" for line in (*lines, *cohort.notes))]


def left_out_lines(left_out: Mapping[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    return [f"Left out ({reason}): {listing(names, 30)}." for reason, names in by_reason.items()]


def mostly_left_out(cohort: Cohort) -> str:
    """A sentence if most of the columns that could have been predictors are none."""
    expected = (IDENTIFIER, DATE, BOOKKEEPING, UNLISTED)
    lost = sum(
        reason not in expected and not reason.startswith("the ") for reason in cohort.left_out.values()
    )
    total = lost + len(cohort.columns)
    return f"Most columns of '{cohort.name}' are left out: {lost:,} of {total:,}." * (2 * lost > total)


def _follow_up(outcome: FollowUp, horizon: Horizon) -> list[str]:
    median, plain = median_follow_up(outcome), Weights.of(outcome, np.zeros(len(outcome), dtype=np.int64))
    length = f"{median * horizon.value:,.4g} {horizon.unit}".strip() if median else "not reached"
    at_risk = (
        f"{int((outcome.time >= each).sum()):,} at {each * horizon.value:,.4g}"
        for each in (0, 0.25, 0.5, 0.75, 1)
    )
    return [
        f"Median follow-up: {length}. At risk: {', '.join(at_risk)}.",
        f"{counted(int((~outcome.known).sum()), 'patient')} censored before the horizon, and allowed for by "
        f"weights. The risk by then is {np.average(outcome.event, weights=plain.values):.1%}.",
    ]


def _blanks(cohort: Cohort) -> str:
    blank = np.isnan(cohort.x)
    if not blank.any():
        return "No missing values."
    shares = blank.mean(axis=0)
    worst = [at for at in np.argsort(-shares, kind="stable")[:3] if shares[at]]
    most = ", ".join(f"'{cohort.columns[at].name}' {shares[at]:.1%}" for at in worst)
    rows = counted(int(blank.any(axis=1).sum()), "row")
    return f"{counted(int(blank.sum()), 'missing value')} ({blank.mean():.1%}) in {rows}; most in {most}."

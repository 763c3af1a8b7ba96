"""A time and a status column, as each patient's follow-up towards the horizon."""

import math
import re

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.cohorts.cohort import Categories, Horizon
from cohortbench.cohorts.findings import Findings, ProblemError, Remedy
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.spans import rounded
from cohortbench.cohorts.values import Values
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError, unknown
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.metrics.censoring import Hazard
from cohortbench.outcomes import CENSORED, COMPETING, EVENT, FollowUp, Outcome
from cohortbench.words import counted, listing

FEWEST_REACHING, LEAST_UNCENSORED = 10, 0.05  # at the horizon; fewer would stand for too many
FEW_BLANK = 0.05  # of the times of those with the event, and of the others, which `init` may leave out
DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_UNIT = re.compile(r"(?<![a-z])(hour|day|week|month|year)s?(?![a-z])", re.IGNORECASE)


def read_follow_up(
    records: Records, column: Values, event: Flags, settings: Dataset, findings: Findings
) -> tuple[Records, Outcome, Horizon]:
    """The rows that stay, and their outcome. It is binary unless the censored are to be weighed for."""
    assert settings.time and settings.horizon
    time = _checked_time(records, event, settings)
    competing = _competing(column, event, time.numbers < settings.horizon, settings)
    outcome = FollowUp.of(
        time.numbers / settings.horizon, np.select([event, competing], [EVENT, COMPETING], CENSORED)
    )
    early = ~outcome.known & ~time.blank
    dropped = int(early.sum()) * (settings.censored == "drop")
    horizon = Horizon(
        settings.horizon, unit_of(settings, records), time.name, dropped, typical_time(time.numbers)
    )
    ends = (
        (event, "The event is"),
        (competing, "it is ruled out by"),
        (~event & ~competing, "follow-up is censored at"),
    )
    said = "; ".join(f"{what} {listing(column.take(rows).labels.names)}" for rows, what in ends if rows.any())
    findings.notes.append(f"{said} in '{column.name}'. An event counts within {horizon.shown}.")
    _check_events(time, event, outcome, horizon)
    findings.exclude(time.blank.sum(), "with no follow-up time")
    if settings.censored == "weight":
        _check_horizon(outcome := outcome.rows(~time.blank), horizon)
        return records.take(~time.blank), outcome, horizon
    if early.any() and settings.censored == "stop":
        raise UserError(
            f"Follow-up of {counted(int(early.sum()), 'patient')} was censored before the horizon, so they "
            "cannot count as survivors. Remove `censored: stop` to keep them, or choose a shorter `horizon`."
        )
    findings.exclude(
        early.sum(),
        "censored before the horizon",
        "The event rate of those who remain overstates the true risk.",
    )
    kept = ~early & ~time.blank
    return records.take(kept), Outcome(outcome.event[kept]), horizon


def unit_in(text: str) -> str:
    """The key of `DAYS_IN` that a name or a label mentions; empty if none."""
    return f"{named[1].lower()}s" if (named := _UNIT.search(text)) else ""


def unit_of(settings: Dataset, records: Records) -> str:
    """Of the follow-up time, by `time_unit`, the column's label or its name; empty where nothing says."""
    time = records.column(settings.time or "", "time")
    return settings.time_unit or unit_in(f"{label_of(time, settings, records)} {time.name}")


def label_of(values: Values, settings: Dataset, records: Records) -> str:
    return next(
        (text for name, text in settings.labels.items() if records.find(name) is values), values.label
    )


def typical_time(times: Floats) -> float | None:
    """The rounded median of the times above 0, which is 0 in any unit. None with too few to hide among."""
    times = times[times > 0]
    return rounded(float(np.median(times))) if len(times) >= 2 * FEWEST_SHOWN else None


def states(outcome: Outcome, horizon: Horizon) -> Categories:
    """Each patient's state at the horizon, in words."""
    names = (
        f"{state} {horizon.value:.12g}"
        for state in ("no event by", "event by", "competing event by", "censored before")
    )
    codes = outcome.event
    if isinstance(outcome, FollowUp):
        codes = np.select(
            [~outcome.known, (outcome.status == COMPETING) & (outcome.time <= 1)], [3, 2], codes
        )
    return Categories(tuple(names), codes)


def _checked_time(records: Records, event: Flags, settings: Dataset) -> Values:
    time = records.column(settings.time or "", "time")
    if (wrong := time.is_word | (time.numbers < 0)).any():
        raise UserError(
            f"`time` must be the length of follow-up, in the unit of `horizon`, but '{time.name}' has "
            f"{records.examples(time, wrong)}. Correct them, or list them under `missing`."
        )
    # Times that are blank for everyone without the event are common, and leaving those out would be ruinous.
    if (
        time.blank.any()
        and settings.censored == "weight"
        and time.name not in records.spelt(settings.missing)
    ):
        rows = counted(int(time.blank.sum()), "row")
        few = all((time.blank & side).sum() <= FEW_BLANK * side.sum() for side in (event, ~event))
        raise ProblemError(
            f"The follow-up time '{time.name}' is blank in {rows}: "
            f"{listing(records.row_numbers[time.blank].tolist(), quote=False)}. Fill in how long each was "
            f"followed, or leave them out with `missing: {{{time.name}: ''}}`.",
            Remedy("missing", time.name, f"{rows} left out, with no follow-up time", ("",)) if few else None,
        )
    return time


def _competing(column: Values, event: Flags, early: Flags, settings: Dataset) -> Flags:
    for value in settings.competing or ():
        if (column.among([value]) & event).any():
            raise UserError(f"'{value}' is both the event and under `competing`. Choose one.")
        if not column.among([value]).any():
            raise UserError(
                f"In `competing`: {unknown(f'value of {column.name!r}:', value, column.labels.names)}"
            )
    others = column.take(~event).labels.names
    if settings.competing is None and settings.censored == "weight" and others[1:] and (early & ~event).any():
        raise UserError(
            f"Beside the event, '{column.name}' has {listing(others)}. Which of them rule the event out, as "
            "death rules out a relapse? List those under `competing` (--competing on the command line), and "
            "the rest count as censored. If all are censoring, set `competing: []` (--competing none)."
        )
    return column.among(settings.competing or ())


def _check_events(time: Values, event: Flags, outcome: FollowUp, horizon: Horizon) -> None:
    """Where the status has both outcomes and the horizon leaves one, the horizon is at fault."""
    times, by_then = time.numbers[event & ~time.blank], outcome.event[outcome.known & ~time.blank]
    # With patients censored sooner, `_check_horizon` can name a horizon that works.
    every = by_then.all() and outcome.known[~time.blank].all()
    if len(times) and (every or not by_then.any()):
        raise UserError(
            f"{'Every' if every else 'No'} patient has the event by the horizon of {horizon.shown}: the "
            f"events in '{time.name}' run from {times.min():,.6g} to {times.max():,.6g}. Give a "
            f"{'shorter' if every else 'longer'} `horizon` (--horizon on the command line), in that column's "
            "unit."
        )


def supports(outcome: FollowUp) -> bool:
    """Whether enough patients reach the horizon to stand for those censored before it."""
    if outcome.known.all():
        return True
    return bool(
        outcome.reached.sum() >= FEWEST_REACHING and np.prod(1 - Hazard.of(outcome).rate) >= LEAST_UNCENSORED
    )


def _check_horizon(outcome: FollowUp, horizon: Horizon) -> None:
    if supports(outcome):
        return
    times = outcome.time * horizon.value
    works = (
        each
        for each in _round_numbers(min(horizon.value, times.max()))
        if supports(FollowUp.of(times / each, outcome.status))
    )
    advice = f"A `horizon` of {shorter:.12g} works" if (shorter := next(works, None)) else "No horizon works"
    raise UserError(
        f"Only {counted(int(outcome.reached.sum()), 'patient')} reached the horizon of {horizon.shown} "
        f"without an event, too few to stand for the {int((~outcome.known).sum()):,} censored before it. "
        f"{advice}."
    )


def _round_numbers(below: float) -> Floats:
    """Of two significant digits, falling to a thousandth of it."""
    power = math.floor(math.log10(below)) if below > 0 else 0
    numbers = np.array(
        [float(f"{digits}e{power - step}") for step in (1, 2, 3) for digits in range(99, 9, -1)]
    )
    return numbers[numbers <= below]


def median_follow_up(outcome: FollowUp) -> float | None:
    """In horizons, by the reverse Kaplan-Meier method. None if fewer than half would have been censored."""
    scale = 2 * float(outcome.time.max()) or 1.0
    hazard = Hazard.of(FollowUp.of(outcome.time / scale, outcome.status))
    past_half = np.cumprod(1 - hazard.rate)[hazard.step] <= 0.5
    return float(outcome.time[past_half].min()) if past_half.any() else None

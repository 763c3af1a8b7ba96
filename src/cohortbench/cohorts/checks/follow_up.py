"""The length of follow-up, which is short for those who had the event and so predicts it after the fact."""

import re

import numpy as np

from cohortbench.arrays import Flags, Ints
from cohortbench.cohorts.checks.identifiers import plain_name
from cohortbench.cohorts.values import Values
from cohortbench.metrics.ranking import auc

REASON = (
    "the length of follow-up; to predict the outcome by a given day, name it under `time`, with a `horizon`"
)
_UNIT = r"(time|days?|weeks?|months?|mos?|years|yrs)"
_FOLLOW_UP = re.compile(
    rf"{_UNIT}|(.* )?(follow ?up|fu|surv(ival)?|os|[prde]fs|t2e|tte) ?({_UNIT}.*)?"
    rf"|{_UNIT} (to |of )?(follow ?up|fu|death|event)"
)
_DURATION = re.compile(rf"(?!.*\bage\b).*({_UNIT}|duration)( .*)?")
_CALENDAR = {"day": 31, "week": 53, "month": 12}
_ROWS = 20_000


def named_as_follow_up(values: Values, y: Ints | None) -> bool:
    """A `month` of 1 to 12 is the calendar's, unless it tells the outcomes apart."""
    name = plain_name(values.name)
    if not _FOLLOW_UP.fullmatch(name) or not _starts_near_zero(values, 0.15):
        return False
    if y is None or values.tally[0][-1] > _CALENDAR.get(name, 0) or not values.is_whole:
        return True
    event = y[~values.blank] == 1
    if event.all() or not event.any():
        return False
    return abs(auc(event, values.numbers[~values.blank]) - 0.5) >= max(0.1, _luck(event))


def shaped_as_follow_up(values: Values, y: Ints) -> bool:
    """Events come from the very start, and those without one last much of its range.

    Unless it is named as a duration, most of those at its start must have had the event too. The outcome
    may be survival, but long illness is a risk too, so that way round takes the name and an AUC of 0.8.
    """
    if values.distinct < 20 or values.tally[0][-1:].sum() < 3 or not _starts_near_zero(values, 0.04):
        return False
    step = 1 + len(y) // _ROWS
    times, event = values.numbers[::step], y[::step] == 1
    times, event = times[~np.isnan(times)], event[~np.isnan(times)]
    if min(event.sum(), (~event).sum()) < 10 or (times == times.min()).mean() > 0.05:
        return False
    area, named = auc(event, -times), _DURATION.fullmatch(plain_name(values.name))
    if named and area <= 0.2:
        area, event = 1 - area, ~event
    if area < 0.62:
        return False
    late = np.quantile(times[~event], [0.5, 0.9])
    # A measurement that is low in those with the event has a thin tail towards zero instead.
    if np.quantile(times[event], 0.25) > 0.25 * late[1] or late[0] < 0.3 * times.max():
        return False
    if named:
        return area >= 0.5 + _luck(event)
    earliest = event[np.argsort(times, kind="stable")[: event.sum() // 4]]
    return bool(
        area >= 0.7 and len(earliest) >= 10 and 1 - earliest.mean() <= min(0.4, 0.7 * (1 - event.mean()))
    )


def _luck(event: Flags) -> float:
    """Three standard errors of the AUC of noise."""
    return 3 * float(np.sqrt(len(event) / (12 * event.sum() * (~event).sum())))


def _starts_near_zero(values: Values, share: float) -> bool:
    distinct = values.tally[0]
    return not values.words and len(distinct) >= 10 and 0 <= distinct[0] <= share * distinct[-1]

"""Another file's follow-up, held to the development cohort's horizon, unit and competing events."""

import math

from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.follow_up import DAYS_IN, label_of, typical_time, unit_in, unit_of
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import folded
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError
from cohortbench.words import listing

# Weeks and months, the closest units, are 4.3 times apart. Rotterdam's times are 1.9 times GBSG's.
OTHER_SCALE = 3
SAME_UNIT, CONVERTED = 0.005, 0.02  # 1,825 days pass for 1,826, and 90 days for 3 months


def at_same_horizon(own: Dataset, development: Dataset, records: Records, findings: Findings) -> Dataset:
    """Its settings with the follow-up filled in. Death at any time is another outcome than within a year."""
    if not development.time:
        own.check_follow_up()
        return own
    if own.outcome_at_horizon:
        findings.notes.append("Its outcome is taken to be the state at the horizon, as its settings say.")
        return own
    if not own.time:
        own = _with_follow_up(own, development, records)
    _check_horizon(own, development, records)
    _check_competing(own, development, records)
    return own


def _with_follow_up(own: Dataset, development: Dataset, records: Records) -> Dataset:
    if (time := records.find(development.time or "")) is None:
        raise UserError(
            f"It has no follow-up column '{development.time}', so patients who were censored before the "
            f"horizon of {_horizon(development)} would count as free of the event. Name its own column under "
            "`time`, with the `horizon` in that column's unit. If its outcome is every patient's state at "
            "the horizon already, set `outcome_at_horizon: true`."
        )
    return own.model_copy(
        update={
            "time": development.time,
            "horizon": development.horizon,
            # The name is the development cohort's, so only a label can say something new.
            "time_unit": own.time_unit or unit_in(label_of(time, own, records)) or development.time_unit,
            "censored": own.censored if "censored" in own.model_fields_set else development.censored,
            "competing": _competing(own, development, records) if own.competing is None else own.competing,
        }
    )


def _competing(own: Dataset, development: Dataset, records: Records) -> tuple[object, ...] | None:
    """The development cohort's values that this file has. None if it may call some of them otherwise."""
    if not development.competing or (status := records.find(own.outcome or "")) is None:
        return development.competing
    found = tuple(each for each in development.competing if status.among([each]).any())
    rest = ~status.among(found) & ~status.among(own.positive or [True], or_synonyms=True)
    return found if found == development.competing or (found and status.take(rest).distinct < 2) else None


def _check_competing(own: Dataset, development: Dataset, records: Records) -> None:
    if not development.competing or own.competing is not None:
        return
    status, time = records.column(own.outcome or "", "outcome"), records.column(own.time or "", "time")
    event = status.among(own.positive or [True], or_synonyms=True)
    # With no event, `positive` is what is wrong, and reading the outcome says so.
    if event.any() and (~event & ~status.blank & (time.numbers < (own.horizon or 0))).any():
        raise UserError(
            f"In the development cohort the event is ruled out by {listing(development.competing)}. Beside "
            f"the event, '{status.name}' has {listing(status.take(~event).labels.names)} here. List those "
            "that rule it out under this file's `competing`, and the rest count as censored. If all are "
            "censoring, set `competing: []`."
        )


def _check_horizon(own: Dataset, development: Dataset, records: Records) -> None:
    """Where a unit is not declared any will do, and `check_time_scale` then asks the times themselves."""
    assert own.horizon and development.horizon
    here, there = unit_of(own, records), _unit(development)
    if here and there and folded(here) == folded(there):
        factors = [1.0]
    elif any(unit and not unit_in(unit) for unit in (here, there)):
        return  # a unit of the user's own, such as cycles
    else:
        factors = [theirs / ours for theirs in _days_in(there) for ours in _days_in(here)]
    if any(
        math.isclose(own.horizon, development.horizon * each, rel_tol=SAME_UNIT if each == 1 else CONVERTED)
        for each in factors
    ):
        return
    right = development.horizon * (factors[0] if len(factors) == 1 else 1)
    raise UserError(
        f"Its horizon is {f'{own.horizon:,.12g} {here}'.strip()}, but the model gives the risk by "
        f"{_horizon(development)}. Give it `time: {own.time}` and `horizon: {right:.6g}`"
        + (
            f", or correct `time_unit` if its times are not in {here}."
            if len(factors) == 1
            else ", or the same length of time in that column's unit."
        )
        + " For the risk by another time, change the development cohort's `horizon`."
    )


def check_time_scale(
    own: Dataset, development: Dataset, typical: float | None, records: Records, how: str
) -> None:
    """Stop where the times, counted in horizons, are far longer or shorter than in development."""
    if not (typical and own.time and own.horizon and development.horizon):
        return
    time = records.column(own.time, "time")
    if time.name in records.spelt(own.keep) or not (here := typical_time(time.numbers)):
        return
    ratio = (here / own.horizon) / (typical / development.horizon)
    # A study may well stop following its patients at the horizon.
    ends_there = 1 <= time.tally[0][-1] / own.horizon <= 1.1
    if not 1 / OTHER_SCALE < ratio < OTHER_SCALE and not ends_there:
        raise UserError(
            f"'{time.name}' seems to be in another unit than its horizon of {own.horizon:,.12g}: its median "
            f"is about {here:,.12g}, but about {typical:,.12g} in the development cohort, whose horizon is "
            f"{_horizon(development)}. Convert it, or give this file `time: {time.name}` with that `horizon` "
            f"in its own unit, and the `time_unit`. If the unit is right, {how.format(time.name)}."
        )


def _days_in(unit: str) -> list[float]:
    return [DAYS_IN[unit_in(unit)]] if unit else list(DAYS_IN.values())


def _unit(development: Dataset) -> str:
    return development.time_unit or unit_in(development.time or "")


def _horizon(development: Dataset) -> str:
    return f"{development.horizon:,.12g} {_unit(development)}".strip()

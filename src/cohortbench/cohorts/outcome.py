"""Which rows have the event."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.checks.unknowns import far_codes, is_code_among, is_code_word
from cohortbench.cohorts.cleaning.spellings import meanings
from cohortbench.cohorts.cohort import OTHER, Categories, Horizon
from cohortbench.cohorts.findings import Findings, ProblemError, Remedy
from cohortbench.cohorts.follow_up import read_follow_up, states
from cohortbench.cohorts.pooling import is_rare
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded, is_numeral, spelt
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError, unknown
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.outcomes import Outcome
from cohortbench.words import counted, listing

MAX_VALUES = 30
_GUESSED = frozenset({"0", "1", "true", "false", "yes", "no"})


@dataclass(frozen=True, eq=False)
class OutcomeColumn:
    name: str
    values: Outcome
    labels: Categories
    horizon: Horizon | None
    event_is_no: bool

    @property
    def y(self) -> NDArray[np.int64]:
        return self.values.event

    def rows(self, kept: NDArray[np.bool_]) -> "OutcomeColumn":
        return replace(
            self, values=self.values.rows(kept), labels=replace(self.labels, codes=self.labels.codes[kept])
        )


def read_outcome(
    records: Records, settings: Dataset, findings: Findings, *, every_positive: bool, public: bool
) -> tuple[Records, OutcomeColumn | None]:
    """The rows whose outcome is known, and that outcome; None after a problem.

    With `every_positive`, a value under `positive` that no row has is taken for a slip.
    """
    with findings.collecting():
        column = records.column(settings.outcome or "", "outcome")
        if column.blank.all():
            raise UserError(f"The outcome '{column.name}' is blank in every row. Name another `outcome`.")
        findings.exclude(column.blank.sum(), "with no outcome")
        _check_other_rows(records, column, settings, findings)
        records = records.take(~column.blank)
        column = records.columns[column.name]
        event = _events(column, settings, every_positive)
        labels, meaning = _meaning(column, event, public)
        event_is_no = bool(column.among([False])[event].all())
        outcome, horizon = Outcome(event.astype(np.int64)), None
        if settings.time:
            records, outcome, horizon = read_follow_up(records, column, event, settings, findings)
            labels, event = states(outcome, horizon), outcome.event[outcome.known] == 1
        else:
            findings.notes.append(meaning)
        if event.all() or not event.any():
            within, also = (f" within {horizon.shown}", " and `horizon`") if horizon else ("", "")
            raise UserError(
                f"{'Every' if event.any() else 'No'} row has the event{within}: the outcome '{column.name}' "
                f"has the values {listing(column.labels.names)}. Both events and non-events are needed; "
                f"check `positive`{also}."
            )
        return records, OutcomeColumn(column.name, outcome, labels, horizon, event_is_no)
    return records, None


def _check_other_rows(records: Records, outcome: Values, settings: Dataset, findings: Findings) -> None:
    """A patient's predictors may stand in one row and the outcome in another."""
    unused, listed = (
        records.spelt(settings.drop),
        records.spelt(settings.predictors) or records.columns.keys(),
    )
    if 10 * outcome.blank.sum() < len(outcome):
        return
    apart = [
        name
        for name, values in records.columns.items()
        if name in listed
        and name not in unused
        and values.blank[~outcome.blank].all()
        and 2 * (~values.blank).sum() > outcome.blank.sum()
    ]
    if apart:
        findings.problem(
            f"{listing(apart)} {'is' if len(apart) == 1 else 'are'} filled only in rows that have no "
            "outcome. If a patient is spread over several rows, export one row for each; otherwise list them "
            "under `drop`."
        )


def _events(column: Values, settings: Dataset, every_positive: bool) -> NDArray[np.bool_]:
    if column.distinct > MAX_VALUES:
        raise UserError(
            f"The outcome '{column.name}' has {column.distinct:,} different values. It must say whether an "
            "event happened: name another `outcome`, or add a yes/no column to the file."
        )
    names, counts = column.labels.names, np.bincount(column.labels.codes)
    event = column.among(settings.positive or [True], or_synonyms=True)
    is_event = np.bincount(column.labels.codes, event) > 0
    # A competing event may well be rare, or a code unlike the others.
    competes = np.bincount(column.labels.codes, column.among(settings.competing or ())) > 0
    _refuse_odd_values(column, is_event | competes, counts, bool(settings.positive) and not settings.time)
    if not settings.positive and not {folded(name) for name in names} <= _GUESSED:
        values = ", ".join(
            f"{_described(column, name)} ({counted(count, 'row')})"
            for name, count in zip(names, counts, strict=True)
        )
        raise UserError(
            f"The outcome '{column.name}' has the values {values}. Say which of them is the event with "
            "`positive` (--positive on the command line); it may list several."
        )
    for value in settings.positive if every_positive else ():
        if not column.among([value], or_synonyms=True).any():
            raise UserError(
                f"In `positive`: {unknown(f'value of the outcome {column.name!r}:', value, names)}"
            )
    return event


def _refuse_odd_values(
    column: Values, is_event: NDArray[np.bool_], counts: NDArray[np.int64], stated: bool
) -> None:
    """Whatever is not the event counts as no event, which must not happen to an unknown outcome or a slip."""
    names = column.labels.names
    others = {
        name: count for name, count, event in zip(names, counts.tolist(), is_event, strict=True) if not event
    }
    if len(others) < 2:
        return
    usual, numbers = max(others, key=others.__getitem__), column.tally[0].tolist()
    far = {spelt(each) for each in numbers if is_code_among(each, numbers)} - {usual}
    far |= set(map(spelt, far_codes(column)))
    answers = {"yes", "no"} <= set(meanings([name for name in names if not is_numeral(name)]))
    zero_one = {"0", "1"} <= set(names) and len(column.tally[0]) - len(far) == 2

    def is_odd(name: str) -> bool:
        rare = stated and others[name] < min(FEWEST_SHOWN, 0.02 * len(column))
        unlike = (
            meanings([name, "2"])[0] not in ("yes", "no") if answers else zero_one and not is_numeral(name)
        )
        return is_code_word(name) or name in far or unlike or (rare and name != usual)

    if (odd := [name for name in others if is_odd(name)]) and len(odd) < len(others):
        rows = counted(sum(others[name] for name in odd), "row")
        codes = tuple(int(name) if re.fullmatch(r"-?[1-9]\d*", name) else name for name in odd)
        raise ProblemError(
            f"The outcome '{column.name}' has {listing(odd)}, which would count as no event. If the outcome "
            f"is not known there, leave those {rows} out with `missing: "
            f"{{{column.name}: [{listing(odd)}]}}`. Otherwise say what they mean with `recode`.",
            Remedy("missing", column.name, f"{rows} left out, as their outcome is not clear", codes),
        )


def _described(column: Values, name: str) -> str:
    code = next((code for code, label in column.file_codes.items() if folded(label) == folded(name)), None)
    return f"'{name}'" + (f" (code {code})" if code else "")


def _meaning(column: Values, event: NDArray[np.bool_], public: bool) -> tuple[Categories, str]:
    """The outcome's values, with rare ones pooled on either side, and a sentence that says which is which."""
    labels, sides = column.labels, []
    counts, is_event = np.bincount(labels.codes), np.bincount(labels.codes, event) > 0
    rare = is_rare(labels.names, counts) & (not public) & (len(labels.names) > 2)
    names = [
        (f"{OTHER} event" if each else OTHER) if out else name
        for name, each, out in zip(labels.names, is_event, rare, strict=True)
    ]
    distinct = list(dict.fromkeys(names))
    for side in (True, False):
        shown = dict.fromkeys(
            _described(column, name) for name, each in zip(names, is_event, strict=True) if each == side
        )
        sides.append(listing(shown, MAX_VALUES, quote=False))
    sentence = f"The event is '{column.name}' = {sides[0]}; no event is {sides[1]}."
    return Categories(tuple(distinct), np.array(list(map(distinct.index, names)))[labels.codes]), sentence

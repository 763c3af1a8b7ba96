"""Which columns are predictors, of what type, and their values as numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.checks import follow_up
from cohortbench.cohorts.checks.identifiers import (
    is_identifier,
    may_be_no_measurement,
    named_as_code,
    named_as_patient,
)
from cohortbench.cohorts.checks.stray_words import SEPARATED, stray_words
from cohortbench.cohorts.checks.unknowns import check_unknowns
from cohortbench.cohorts.cleaning.spellings import doubtful_pairs, meanings
from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.dates import is_date
from cohortbench.cohorts.findings import (
    BOOKKEEPING,
    DATE,
    IDENTIFIER,
    UNLISTED,
    Findings,
    ProblemError,
    Remedy,
)
from cohortbench.cohorts.matching import encoded
from cohortbench.cohorts.readers.cells import lists_choices
from cohortbench.cohorts.readers.raw import NAMELESS
from cohortbench.cohorts.readers.redcap import is_bookkeeping
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import PADDED, Values, folded, is_numeral
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError
from cohortbench.words import listing

MAX_LEVELS = 100  # of a text column that no setting vouches for
MAX_STATED_LEVELS = 1000
MAX_DECLARED_LEVELS = 30  # of numbers that the file calls categories
FEW = 12
_TOO_MANY = "free text or codes with too many values"
# A number with a sign, a unit or separators: <0.01, 12 mg, 45%, 1,234.5
_QUANTITY = re.compile(
    r"[<>≤≥=~$€£('\" +-]*\d[\d.,' ]*(e[+-]?\d+)? ?([^\d\s-][^\s]{0,11})?|[<>]\.\d+", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Predictors:
    columns: tuple[Column, ...]
    x: NDArray[np.float64]
    identifiers: list[Values]  # found without being told
    unused: list[Values]  # left out without being told, and not vouched for
    unvouched: list[Values]  # every column that might yet turn out to number patients


def choose_predictors(
    records: Records,
    deciding: NDArray[np.bool_],
    settings: Dataset,
    y: NDArray[np.int64] | None,
    roles: Mapping[str, str],
    reasons: Mapping[str, str],
    findings: Findings,
) -> Predictors:
    """`roles` names the columns with another job; `reasons` says why the catalogue drops a column.

    Only the `deciding` rows choose columns, types and levels. A fault in any row still stops the run.
    """
    development, y = records.take(deciding), None if y is None else y[deciding]
    forced, listed = records.spelt(settings.always_keep), records.spelt(settings.predictors)
    kept, outcome = records.spelt(settings.keep) | forced, records.spelt([settings.outcome])
    dropped = {name: reasons.get(name, "listed under `drop`") for name in records.spelt(settings.drop)}
    dropped |= dict.fromkeys(
        records.columns.keys() - listed - forced - dropped.keys() if listed else (), UNLISTED
    )
    typed = records.spelt([*settings.nominal, *settings.ordinal, *settings.numeric])
    columns, identifiers, unused, unvouched = [], [], [], []
    for name, values in records.columns.items():
        reason: str | None
        own = development.columns[name]
        if name in outcome or name in roles:
            reason = roles.get(name, "the outcome")
        elif name in dropped:
            reason = dropped[name]
            # Dropping an ID does not make its patients independent.
            identifiers += [values] if named_as_patient(values) else []
        elif reason := _unusable(own, y, name in typed, name in kept):
            if own.distinct < 2 <= values.distinct and not values.unfit:
                reason += " in the development rows"
            identifiers += [values] if reason == IDENTIFIER else []
            unused += [] if name in kept or values.unfit else [values]
        elif own is not values and name not in typed | kept and is_identifier(values):
            findings.problem(
                f"'{name}' looks like an identifier in the whole file, but not in the development rows "
                "alone. If it is one, list it under `drop`; otherwise under `keep`.",
                Remedy("drop", name, IDENTIFIER),
            )
        else:
            with findings.collecting():
                columns.append(_column(name, records, development, settings, y, findings))
        if not {name} & {*outcome, *roles, *kept} and reason != IDENTIFIER and not values.unfit:
            unvouched.append(values)
        if reason and name not in outcome:
            findings.left_out[name] = reason
        if reason and name in forced | listed:
            setting = "always_keep" if name in forced else "predictors"
            revive = ", or list it under `keep` too" * (
                name not in {*outcome, *roles, *kept} and reason != DATE
            )
            findings.problem(f"'{name}' is left out as {reason}. Remove it from `{setting}`{revive}.")
    if not columns and not findings.problems:
        why = listing((f"'{name}' ({reason})" for name, reason in findings.left_out.items()), quote=False)
        findings.problem(
            f"No predictor is left. {f'Left out: {why}.' if why else 'The file has one column.'}"
        )
    x = encoded(records, columns, deciding)
    return Predictors(tuple(columns), x, identifiers, unused, unvouched)


def _column(
    name: str,
    records: Records,
    development: Records,
    settings: Dataset,
    y: NDArray[np.int64] | None,
    findings: Findings,
) -> Column:
    """Its type, and whatever about it needs a word from the user."""
    values, own = records.columns[name], development.columns[name]

    def given(setting: str) -> str | None:
        return next((each for each in getattr(settings, setting) if records.find(each) is values), None)

    kept = bool(given("keep") or given("always_keep"))
    kind: Any
    if order := given("ordinal"):
        levels = _ordered(values, records, settings.ordinal[order])
        measured = False
        kind, levels = "ordinal", levels if settings.ordinal[order] else own.labels.names
    else:
        kind, levels = _typed(values, records, bool(given("nominal")), bool(given("numeric")))
        measured = kind == "numeric"
        if own is not values:
            kind, levels = _typed(own, development, bool(given("nominal")), bool(given("numeric")))
        if kind == "numeric" and values.words:
            raise stray_words(values, records)
    stated = kept or bool(order or given("nominal"))
    check_unknowns(values, measured or kind == "numeric", stated or bool(given("range")), findings)
    if not stated and (pairs := doubtful_pairs(values)):
        raise _two_spellings(values, pairs)
    if kind == "numeric" and not kept:
        _question_numbers(own, y, findings)
    return Column(
        name,
        kind,
        levels,
        always_keep=bool(given("always_keep")),
        label=settings.labels[key] if (key := given("labels")) else values.label,
        codes=tuple((code, label) for code, label in values.file_codes.items() if levels),
        ordered_numbers=bool(levels) and _are_ordered_numbers(values, levels) and not given("nominal"),
    )


def _are_ordered_numbers(values: Values, levels: tuple[str, ...]) -> bool:
    return (
        not values.file_codes and all(map(is_numeral, levels)) and list(levels) == sorted(levels, key=float)
    )


def _question_numbers(values: Values, y: NDArray[np.int64] | None, findings: Findings) -> None:
    name = values.name
    if y is not None and follow_up.shaped_as_follow_up(values, y):
        findings.problem(
            f"'{name}' looks like the length of follow-up: it starts near 0, and is shortest in those with "
            "one outcome. If so, `drop` it, or name it under `time` with a `horizon`. Otherwise list it "
            "under `keep`.",
            Remedy("drop", name, f"looks like {follow_up.REASON}"),
        )
    elif may_be_no_measurement(values):
        findings.notes.append(
            f"'{name}' holds large numbers, evenly spread, as dates and record numbers do. If it is no "
            "measurement, list it under `drop`."
        )


def _two_spellings(values: Values, pairs: list[tuple[str, str]]) -> ProblemError:
    merged = f"`recode: {{{values.name}: {{{', '.join(f'{odd}: {usual}' for odd, usual in pairs)}}}}}`"
    both = " and ".join(f"'{each}'" for each in pairs[0])
    return ProblemError(
        f"'{values.name}' has both {both}. If they are one value, set {merged}; if not, list '{values.name}' "
        "under `nominal`.",
        Remedy("drop", values.name, f"has both {both}; to use it, set {merged} or list it under `nominal`"),
    )


def _unusable(values: Values, y: NDArray[np.int64] | None, stated: bool, kept: bool) -> str | None:
    if values.unfit and not (kept and values.distinct):
        return values.unfit
    if not kept and is_bookkeeping(values):
        return BOOKKEEPING
    if values.distinct < 2:
        return (
            "empty"
            if not values.distinct
            else "a single value or blank"
            if values.blank.any()
            else "constant"
        )
    if stated:
        return None
    if is_date(values):
        return DATE
    if not kept and is_identifier(values):
        return IDENTIFIER
    if not kept and follow_up.named_as_follow_up(values, y):
        return follow_up.REASON
    if not kept and values.name.startswith(NAMELESS):
        return "without a name"
    if not kept and named_as_code(values) and values.distinct > MAX_LEVELS:
        return _TOO_MANY
    if values.codes is None or kept or _is_measurement(values):
        return None
    once = int((np.bincount(values.codes[values.is_word]) == 1).sum())
    if len(values.words) > MAX_LEVELS or (len(values.words) > FEW and 4 * once > values.is_word.sum()):
        return _TOO_MANY
    wordy = sum(word.count(" ") >= 3 for word in values.words)
    return "free text" if once >= 5 and 2 * once > values.is_word.sum() and wordy else None


def _is_measurement(values: Values) -> bool:
    """Whether a column that has words is numbers at heart."""
    assert values.codes is not None
    if lists_choices(values.labels.names[:MAX_STATED_LEVELS]):
        return False
    if any(map(PADDED.match, values.words)):
        # Padded to one width, they may be measurements from an old system. Codes differ in length.
        return (
            values.distinct > FEW
            and len(set(map(len, values.labels.names))) == 1
            and len(values.words[0]) < 5
        )
    filled, numbers = int((~values.blank).sum()), int((~np.isnan(values.numbers)).sum())
    sample = Counter(values.codes[values.is_word][:: max(1, len(values) // 1000)].tolist())
    share = (
        sum(count for at, count in sample.items() if _QUANTITY.fullmatch(values.words[at])) / sample.total()
    )
    quantities = (filled - numbers) * share
    if values.distinct - len(values.words) >= max(5, len(values.words)):
        return True
    if values.distinct > FEW or all(SEPARATED.fullmatch(word) for word in values.words):
        return bool(2 * (numbers + quantities) >= filled)
    return 2 * numbers >= filled


def _typed(values: Values, records: Records, nominal: bool, numeric: bool) -> tuple[Any, tuple[str, ...]]:
    """The kind of a column that is not ordinal, and its levels."""
    # R and pandas also declare a measurement with one stray word a category.
    declared = values.categorical and values.distinct <= MAX_DECLARED_LEVELS
    nominal = (
        nominal
        or declared
        or values.distinct == 2
        or (values.distinct <= MAX_LEVELS and named_as_code(values))
    )
    if not values.words and (numeric or not nominal):
        return "numeric", ()
    if numeric or (not nominal and _is_measurement(values)):
        raise stray_words(values, records)
    if values.distinct > MAX_STATED_LEVELS:
        raise ProblemError(
            f"'{values.name}' has {values.distinct:,} categories, and the limit is {MAX_STATED_LEVELS:,}. "
            "Merge them, or list it under `drop`.",
            Remedy("drop", values.name, "too many categories"),
        )
    answers = set(meanings(values.words)) & {"yes", "no"}
    numbers = values.distinct - len(values.words)
    # As in F, M, 1 and 2: a code for each word.
    paired = numbers == len(values.words) and all(each.isalpha() for each in values.words)
    if not nominal and numbers and (len(answers) == 2 or paired):
        raise ProblemError(
            f"'{values.name}' has both words and numbers: {listing(values.labels.names)}. Say what the "
            f"numbers mean with `recode`, or list it under `nominal`.",
            Remedy("drop", values.name, f"mixes {listing(values.labels.names)}; to use it, set `recode`"),
        )
    return "nominal", values.labels.names


def _ordered(values: Values, records: Records, order: Sequence[object]) -> tuple[str, ...]:
    name, present = values.name, values.labels.names
    if not order:
        if values.words:
            raise UserError(
                f"Give the order of '{name}' from lowest to highest: `ordinal: "
                f"{{{name}: [{listing(present)}]}}`."
            )
        return present
    wanted = [values.meant_by(level) for level in order]
    if (unlisted := ~values.blank & ~values.among(order)).any():
        raise UserError(
            f"`ordinal` does not list every value of '{name}': {records.examples(values, unlisted)}. "
            "Add them in their place, or list them under `missing`."
        )
    levels = tuple(
        next((level for level in present if folded(level) in texts), str(given))
        for given, texts in zip(order, wanted, strict=True)
    )
    if len(set(levels)) < len(levels):
        raise UserError(f"`ordinal` lists a value of '{name}' twice.")
    return levels

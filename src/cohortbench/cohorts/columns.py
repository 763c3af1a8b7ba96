"""Which columns are predictors, of what type, and their values as numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.dates import is_date
from cohortbench.cohorts.findings import Findings, ProblemError, Remedy
from cohortbench.cohorts.identifiers import is_identifier, named_as_code, named_as_patient
from cohortbench.cohorts.readers.raw import UNNAMED
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded, spellings, synonyms
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError
from cohortbench.words import counted, listing

MAX_LEVELS = 100  # of a text column that no setting vouches for
MAX_STATED_LEVELS = 1000
MAX_DECLARED_LEVELS = 30  # of numbers that the file calls categories
FEW = 12
IDENTIFIER = "an identifier"
_TOO_MANY = "free text or codes with too many values"
# A number with a sign, a unit or separators: <0.01, 12 mg, 45%, 1,234.5
_QUANTITY = re.compile(
    r"[<>≤≥=~$€£('\" +-]*\d[\d.,' ]*(e[+-]?\d+)? ?([^\d\s-][^\s]{0,11})?|[<>]\.\d+", re.IGNORECASE
)
_SEPARATED = re.compile(r"[+-]?\d+([.,' ]\d+)+")
_NINES = (9, 99, 999, 9999, 99999)
_YES_NO = ({"yes", "y", "true"}, {"no", "n", "false"})


@dataclass(frozen=True, eq=False)
class Predictors:
    columns: tuple[Column, ...]
    x: NDArray[np.float64]
    identifiers: list[Values]  # found without being told
    unused: list[Values]  # left out without being told, and not vouched for


def choose_predictors(
    records: Records,
    settings: Dataset,
    roles: Mapping[str, str],
    reasons: Mapping[str, str],
    findings: Findings,
) -> Predictors:
    """`roles` names the columns with another job; `reasons` says why the catalogue drops a column."""
    dropped, nominal = records.spelt(settings.drop), records.spelt(settings.nominal)
    forced = records.spelt(settings.always_keep)
    kept = records.spelt(settings.keep) | forced
    orders = {name: order for given, order in settings.ordinal.items() for name in records.spelt([given])}
    outcome = records.spelt([settings.outcome])
    columns, identifiers, unused = [], [], []
    for name, values in records.columns.items():
        stated = name in nominal or name in orders
        if name in roles or name in outcome:
            if name in forced:
                findings.problem(
                    f"'{name}' is {roles.get(name, 'the outcome')}. Remove it from `always_keep`."
                )
            if name not in outcome:
                findings.left_out[name] = roles[name]
        elif name in dropped:
            findings.left_out[name] = reasons.get(name, "listed under `drop`")
            # Dropping an ID does not make its patients independent.
            identifiers += [values] if named_as_patient(values) else []
        elif reason := _unusable(values, stated, name in kept):
            findings.left_out[name] = reason
            identifiers += [values] if reason == IDENTIFIER else []
            unused += [] if name in kept else [values]
            if name in forced:
                findings.problem(
                    f"'{name}' is {reason}, so no model can use it. Remove it from `always_keep`."
                )
        else:
            with findings.collecting():
                columns.append(_typed(values, records, name in nominal, orders.get(name), name in forced))
    if not columns and not findings.problems:
        why = listing((f"'{name}' ({reason})" for name, reason in findings.left_out.items()), quote=False)
        findings.problem(
            f"No predictor is left. {f'Left out: {why}.' if why else 'The file has one column.'}"
        )
    x = encode(records, columns, findings)[0]
    codes = [
        f"{code:.0f} in '{column.name}'"
        for column, cells in zip(columns, x.T, strict=True)
        if column.kind == "numeric"
        for code in _codes_for_unknown(cells)
    ]
    if codes:
        findings.notes.append(
            f"Read as measured, but may stand for unknown: {listing(codes, quote=False)}. If so, list them "
            "under `missing`."
        )
    return Predictors(tuple(columns), x, identifiers, unused)


def _codes_for_unknown(cells: NDArray[np.float64]) -> list[float]:
    """A repeated -99 as the only negative value, or a repeated 999 far above all the others."""
    low, high = float(np.nanmin(cells)), float(np.nanmax(cells))
    found = []
    if -low in _NINES and (cells < 0).sum() == (cells == low).sum() > 1:
        found.append(low)
    if high in _NINES and (cells == high).sum() > 1 and high > 2 * cells[cells < high].max():
        found.append(high)
    return found


def _unusable(values: Values, stated: bool, kept: bool) -> str | None:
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
        return "a date"
    if not kept and is_identifier(values):
        return IDENTIFIER
    if not kept and values.name.startswith((UNNAMED, "Unnamed: ")):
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
    filled, numbers = int((~values.blank).sum()), int((~np.isnan(values.numbers)).sum())
    sample = values.codes[values.is_word][:: max(1, len(values) // 1000)]
    quantities = (filled - numbers) * np.mean([bool(_QUANTITY.fullmatch(values.words[at])) for at in sample])
    if values.distinct - len(values.words) >= max(5, len(values.words)):
        return True
    if values.distinct > FEW or all(_SEPARATED.fullmatch(word) for word in values.words):
        return bool(2 * (numbers + quantities) >= filled)
    return 2 * numbers >= filled


def _typed(
    values: Values, records: Records, nominal: bool, order: Sequence[object] | None, forced: bool
) -> Column:
    name = values.name
    if order is not None:
        return Column(name, "ordinal", _ordered(values, records, order), forced)
    # R and pandas also declare a measurement with one stray word a category.
    nominal = (
        nominal or values.distinct == 2 or (values.categorical and values.distinct <= MAX_DECLARED_LEVELS)
    )
    nominal = nominal or (values.distinct <= MAX_LEVELS and named_as_code(values))
    if not nominal and not values.words:
        return Column(name, "numeric", (), forced)
    if not nominal and _is_measurement(values):
        raise _stray_words(values, records)
    if values.distinct > MAX_STATED_LEVELS:
        raise ProblemError(
            f"'{name}' has {values.distinct:,} categories, and the limit is {MAX_STATED_LEVELS:,}. Merge "
            "them, or list it under `drop`.",
            Remedy("drop", name, "too many categories"),
        )
    levels = values.labels.names
    if {folded(level) for level in levels} <= _YES_NO[0] | _YES_NO[1]:
        # Y and Yes in one column are one answer.
        levels = tuple({synonyms(level): level for level in levels}.values())
        levels = tuple(sorted(levels, key=folded))
    return Column(name, "nominal", levels, forced)


def _stray_words(values: Values, records: Records) -> ProblemError:
    few = values.distinct <= FEW
    fixes = f"Correct them in the file, list them under `missing`, or `drop` '{values.name}'."
    if any(_SEPARATED.fullmatch(word) for word in values.words[:100]):
        fixes = (
            f'If commas or points separate decimals or thousands, set `decimal` to "," or ".". Or: {fixes}'
        )
    elif few:
        fixes += " If the values are categories, list it under `nominal` or `ordinal`."
    cells = counted(int(values.is_word.sum()), "cell")
    return ProblemError(
        f"'{values.name}' holds numbers, but {cells} cannot be read as one: "
        f"{records.examples(values, values.is_word)}. {fixes}",
        Remedy(
            "drop", values.name, f"numbers with text in {cells}: correct those, or list them under `missing`"
        ),
    )


def _ordered(values: Values, records: Records, order: Sequence[object]) -> tuple[str, ...]:
    name, present = values.name, values.labels.names
    if not order:
        if values.words:
            raise UserError(
                f"Give the order of '{name}' from lowest to highest: `ordinal: "
                f"{{{name}: [{listing(present)}]}}`."
            )
        return present
    wanted = [spellings(level) for level in order]
    if (unlisted := ~values.blank & ~values.among(wanted)).any():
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


def encode(
    records: Records, columns: Sequence[Column], findings: Findings
) -> tuple[NDArray[np.float64], dict[str, int]]:
    """The rows in the given columns, which they must have, and how many cells per column fit no level."""
    x = np.empty((len(columns), len(records)))
    unseen = {}
    for at, column in enumerate(columns):
        values = records.column(column.name, "columns")
        if column.kind == "numeric":
            x[at] = values.numbers
            if values.words:
                findings.problem(str(_stray_words(values, records)))
            continue
        # An exact spelling wins over another way to say yes or no, which only a two-level column can mean.
        binary = len(column.levels) == 2 and set(map(synonyms, column.levels)) == {
            synonyms(True),
            synonyms(False),
        }
        place = {text: i for i, level in enumerate(column.levels) for text in synonyms(level) if binary}
        place |= {folded(level): i for i, level in enumerate(column.levels)}
        labels = values.labels
        x[at] = np.array([*(place.get(folded(name), np.nan) for name in labels.names), np.nan])[labels.codes]
        if count := int((np.isnan(x[at]) & ~values.blank).sum()):
            unseen[column.name] = count
    return x.T, unseen


def recoded(records: Records, columns: Sequence[Column], unseen: Mapping[str, int]) -> dict[str, str]:
    """A sentence for each column most of whose cells fit no level, such as M and F for male and female."""
    return {
        column.name: f"'{column.name}' is coded {listing(values.labels.names)}, but {listing(column.levels)} "
        "in the development cohort."
        for column in columns
        if 2 * unseen.get(column.name, 0) > (~(values := records.column(column.name, "columns")).blank).sum()
    }


def unseen_note(unseen: Mapping[str, int]) -> str:
    cells = listing((f"{counted(count, 'cell')} of '{name}'" for name, count in unseen.items()), quote=False)
    return f"Categories that the development rows never had are read as missing: {cells}."

"""Row numbers and patient IDs, which are never predictors, and the patients that they reveal."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.findings import Findings, Remedy
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values
from cohortbench.words import counted

FEWEST = 20  # distinct values, below which a pattern in them may be chance
ROWS_EACH = 5  # on average, above which only a name shows that a column numbers patients
_TAG = r"(id|identifier|no|nr|num|number|code|key|ref|reference)"
_PERSON = r"(patient|pat|pt|subject|subj|participant|person|individual)"
_PATIENT = re.compile(
    rf"(.* )?({_PERSON} ?{_TAG}|({_TAG}|n|nº) {_PERSON}|mrn|ssn|nhs ?{_TAG}|usubjid"
    rf"|medical record {_TAG})( \d+)?"
    rf"|patient|subject|participant|person|id|pid|(record|study|case) ?{_TAG}|hospital (no|number)"
)
_ANY_ID = re.compile(r"(.* )?(id|uid|uuid|guid|identifier)|id .*")
# What these number is a kind or a place, never a patient.
_CATEGORY = re.compile(
    r"(.* )?(site|hospital|cent(er|re)|clinic|ward|unit|region|country|type|source|disposition|group) id"
)
# A patient's notes or name, unless many rows share each value: `Unit No` may number wards.
_FILED_UNDER = re.compile(rf"(hosp|hospital|chart|unit|ur|file|folder|reg|registry|registration) ?{_TAG}")
_FULL_NAME = re.compile(rf"({_PERSON} ?|full ?)?name")
_COUNTER = re.compile(rf"(row|serial|sample|admission|encounter|visit) ?{_TAG}|row|index|obs|no|nr|unnamed.*")


@lru_cache(maxsize=64)  # each check of a column asks again
def plain_name(name: str) -> str:
    """`PatientID`, `patient_id` and `Patient #` as plain words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def named_as_patient(values: Values) -> bool:
    return bool(_PATIENT.fullmatch(plain_name(values.name))) and values.distinct >= 5 and values.is_whole


def named_as_code(values: Values) -> bool:
    """Such as `hospital_id`: its numbers have no order."""
    return plain_name(values.name).endswith(" id") and values.is_whole


def is_identifier(values: Values) -> bool:
    """By its name, by counting the rows, or by the shape of its codes."""
    if values.distinct < 5 or not values.is_whole:
        return False
    name, filled = plain_name(values.name), int((~values.blank).sum())
    unique = values.distinct == filled
    if _PATIENT.fullmatch(name) or (unique and (_COUNTER.fullmatch(name) or _ANY_ID.fullmatch(name))):
        return True
    if values.distinct < FEWEST or _CATEGORY.fullmatch(name):
        return False
    if _ANY_ID.fullmatch(name):
        return True
    if ROWS_EACH * values.distinct < filled:
        return False
    if _FILED_UNDER.fullmatch(name) or _FULL_NAME.fullmatch(name):
        return True
    if values.words:
        return _one_shape(values.labels.names)
    return _counts_rows(values.numbers[~values.blank], values.distinct) or _long_numbers(values, filled)


def _one_shape(words: tuple[str, ...]) -> bool:
    """A fixed prefix and a number, as in P0001; or hashes of one length."""
    sample = [word.casefold() for word in words[:: 1 + len(words) // 1000]]
    shapes = {re.sub(r"\d+", "0", word) for word in sample}
    if shapes == {"0"}:  # padded with zeros, or too long to be a number
        return (len(set(map(len, sample))) == 1 and len(sample[0]) > 3) or len(sample[0]) > 15
    if len(shapes) == 1 and re.fullmatch(r"[^\W\d]+[-_/ ]?0([-_/]0)*", shapes.pop()):
        return True
    return len(set(map(len, sample))) == 1 and all(re.fullmatch(r"[0-9a-f-]{8,}", word) for word in sample)


def _long_numbers(values: Values, filled: int) -> bool:
    """Such as telephone numbers. No measurement has eight digits that all count, and one length."""
    distinct = values.tally[0]
    return bool(
        distinct[0] >= 1e7
        and distinct[-1] < 100 * distinct[0]
        and values.distinct >= 0.9 * filled
        and (distinct % 10).any()
    )


def may_be_no_measurement(values: Values) -> bool:
    """Large numbers, spread evenly, as days since 1960 and record numbers are."""
    distinct, counts = values.tally
    if len(distinct) < FEWEST or distinct[0] < 5000 or not (distinct[0] > 1e9 or (distinct % 10).any()):
        return False
    places = (distinct - distinct[0]) / np.ptp(distinct)
    # Kolmogorov's distance from an even spread. A bell curve over its own range is at 0.17 or more.
    uneven = np.abs(np.cumsum(counts) / counts.sum() - places).max()
    return bool(uneven < 0.06 + 0.9 / np.sqrt(counts.sum()) and len(distinct) >= min(counts.sum() / 2, 300))


def _counts_rows(numbers: NDArray[np.float64], distinct: int) -> bool:
    steps = np.diff(numbers)
    gapless = numbers.max() - numbers.min() + 1 == distinct
    if distinct < len(numbers):
        return bool(gapless and (steps >= 0).all() and numbers[0] in (0, 1, 101, 1001, 10001))
    # A file sorted by outcome holds its IDs in a few runs.
    return bool(gapless or min((steps < 0).sum(), (steps > 0).sum()) <= max(1, len(numbers) // 50))


def numbered(values: Values) -> NDArray[np.int64]:
    """One number per patient, in order of first appearance. A row without an ID is its own patient."""
    codes = np.where(values.blank, -1 - np.arange(len(values)), values.labels.codes)
    return renumbered(codes)


def renumbered(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """0, 1, ... in order of first appearance, so that splits do not depend on how IDs are spelt."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def read_groups(
    records: Records, group: str | None, identifiers: list[Values], findings: Findings
) -> NDArray[np.int64] | None:
    """Each row's patient, if `group` is set. An ID whose rows a split could still divide is a problem."""
    groups = None
    if group:
        if (column := records.find(group)) is None:
            return None
        groups = numbered(column)
        if blank := int(column.blank.sum()):
            findings.notes.append(
                f"'{column.name}' is blank in {counted(blank, 'row')}; each counts as a patient."
            )
    if any(map(named_as_patient, identifiers)):  # which tells namesakes apart
        identifiers = [values for values in identifiers if not _FULL_NAME.fullmatch(plain_name(values.name))]
    for values in sorted(identifiers, key=named_as_patient, reverse=True):
        if values.distinct == (~values.blank).sum() or (groups is not None and not named_as_patient(values)):
            continue
        within = np.arange(len(values)) if groups is None else groups
        pairs = np.unique(values.labels.codes[~values.blank] * len(values) + within[~values.blank])
        if repeated := int((np.bincount(pairs // len(values)) > 1).sum()):
            ask_for_group(values.name, f"it has {counted(repeated, 'repeated value')}", findings)
    return groups


def ask_for_group(name: str, evidence: str, findings: Findings) -> None:
    # An ID such as T17 among numbers is no stray word: read as missing, it would part that patient's rows.
    findings.remedies[:] = [each for each in findings.remedies if each.column != name]
    findings.problem(
        f"'{name}' looks like a patient ID, and {evidence}, so one patient could be both trained and tested "
        f"on. Set `group: {name}`; if it is an ordinary predictor, list it under `keep`.",
        Remedy("group", name, "repeats; a patient's rows stay on one side of every split"),
    )

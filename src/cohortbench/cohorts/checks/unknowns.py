"""Values that stand for unknown, in a column that no setting has said so of."""

import re
from collections.abc import Collection
from itertools import takewhile

import numpy as np

from cohortbench.cohorts.findings import Findings, Remedy
from cohortbench.cohorts.readers.redcap import MISSING_CODES
from cohortbench.cohorts.values import Values, folded, spelt
from cohortbench.words import counted, listing

VAGUE = re.compile(
    r"unknown|unk|missing|not (known|recorded|available|done|stated)|do(n.?t| not) know|refused|lost.*|ltfu"
    r"|pending|n\.a\.|-+|\?+|-9+|99+"
)
# 9, 99, 999 and 999.9, and their neighbours for "refused" and "not applicable".
_CODE = re.compile(r"-?(9*[789]|7+|8+|9+\.9+|88+\.8+|77+\.7+)")
MOST_CODES = 4


def is_code_word(word: str) -> bool:
    return word in MISSING_CODES or bool(VAGUE.fullmatch(folded(word)))


def is_code_among(number: float, others: Collection[float]) -> bool:
    """Among a few codes, such as an outcome's: -1 beside 0 and 1, or 8 beside 1 and 2."""
    return number < 0 or (bool(_CODE.fullmatch(spelt(number))) and number - 1 not in others)


def far_codes(values: Values) -> list[float]:
    """Numbers such as 999 or -9 that stand apart from all the others."""
    distinct, counts = values.tally
    found = []
    for step in range(min(MOST_CODES, len(distinct) - 2), 0, -1):
        top, rest = distinct[-step:], distinct[:-step]
        if rest[-1] > 0 and all(_CODE.fullmatch(spelt(each)) for each in top.tolist()) and top[-1] >= 9:
            times = counts[-step:].sum()
            heap = top[0] >= 99 and times >= max(5, 4 * counts[:-step][-5:].max()) and len(rest) >= 20
            # A short scale whose top is common, then a gap. A count thins out instead.
            scale = times > 1 and rest[-1] <= 6 and counts[-step - 1] >= 10 and values.is_whole
            far = (1.5 if top[0] >= 999 else 2 if times > 1 else 3) * rest[-1]
            if top[0] > far or ((heap or scale) and top[0] > rest[-1] + 1 + scale):
                found = top.tolist()
                break
    negative = distinct[distinct < 0].tolist()
    if 0 < len(negative) <= min(MOST_CODES, len(distinct) - 2):
        lowest, spread = distinct[len(negative)], np.ptp(distinct[len(negative) :])
        # A difference or a scale around zero has negative values too, but close to its others.
        apart = negative[-1] <= -7 or lowest - negative[-1] > max(2, spread / 20)
        if apart and all(each == -1 or _CODE.fullmatch(spelt(each)) for each in negative):
            found += negative
    elif negative:  # a measurement on both sides of zero
        codes = list(takewhile(lambda each: each <= -99 and _CODE.fullmatch(spelt(each)), negative))
        rest = distinct[len(codes) : len(distinct) - len(found)]
        found += codes if codes and len(rest) > 1 and rest[0] - codes[-1] > np.ptp(rest) else []
    return found + [code for code in (999.0, 9999.0) if code not in found and _is_heap(code, values)]


def _is_heap(code: float, values: Values) -> bool:
    """Among the real values, as 999 may be among triglycerides."""
    distinct, counts = values.tally
    if len(distinct) < 20 or distinct[-1] <= code or distinct[at := distinct.searchsorted(code)] != code:
        return False
    return bool(counts[at] >= max(5, 4 * np.sort(counts[max(at - 10, 0) : at + 10])[-2]))


def check_unknowns(values: Values, numeric: bool, vouched: bool, findings: Findings) -> None:
    """`vouched` says that the config has given the column a `range`, or listed it under `keep`."""
    if vouched:
        return
    name = values.name
    codes: list[object] = [word for word in values.words if word in MISSING_CODES and len(word) > 2]
    codes += [each if each % 1 else int(each) for each in far_codes(values)] if numeric else []
    if codes:
        cells, written = counted(int(values.among(codes).sum()), "cell"), ", ".join(map(str, codes))
        findings.problem(
            f"'{name}' has {listing(codes, quote=False)} in {cells}, which looks like a code for unknown. If "
            f"so, set `missing: {{{name}: [{written}]}}`. If it is a real value, list '{name}' under `keep`.",
            Remedy("missing", name, f"{cells}; looks like a code for unknown", tuple(codes)),
        )
    elif numeric and (zeros := _heap_of_zeros(values)):
        findings.notes.append(
            f"'{name}' is 0 in {f'{zeros:,} rows' if zeros >= 5 else 'a few rows'}, far below all its other "
            f"values. If 0 stands for not measured, set `missing: {{{name}: 0}}`."
        )


def _heap_of_zeros(values: Values) -> int:
    distinct, counts = values.tally
    if len(distinct) < 15 or distinct[0] != 0 or counts[0] < 3:
        return 0
    median = distinct[1:][np.cumsum(counts[1:]).searchsorted(counts[1:].sum() / 2)]
    return int(counts[0]) if distinct[1] > max(median / 5, 5 * np.median(np.diff(distinct[1:]))) else 0

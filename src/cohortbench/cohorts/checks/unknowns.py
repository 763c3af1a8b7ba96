"""Values that stand for unknown, in a column that no setting has said so of."""

import re

import numpy as np

from cohortbench.cohorts.findings import Findings, Remedy
from cohortbench.cohorts.readers.redcap import MISSING_CODES
from cohortbench.cohorts.values import Values, folded, spelt
from cohortbench.words import counted, listing

VAGUE = re.compile(
    r"unknown|unk|missing|not (known|recorded|available|done)|lost.*|pending|n\.a\.|-+|\?+|-9+|99+"
)
# 9, 99, 999 and 999.9, and their neighbours for "refused" and "not applicable".
_CODE = re.compile(r"-?(9*[789]|7+|8+|9+\.9+)")
MOST_CODES = 4


def is_code_word(word: str) -> bool:
    return word in MISSING_CODES or bool(VAGUE.fullmatch(folded(word)))


def far_codes(values: Values) -> list[float]:
    """Numbers such as 999 or -9 that stand apart from all the others."""
    distinct, counts = values.tally
    found = []
    for step in range(min(MOST_CODES, len(distinct) - 2), 0, -1):
        top, rest = distinct[-step:], distinct[:-step]
        if rest[-1] > 0 and all(_CODE.fullmatch(spelt(each)) for each in top.tolist()) and top[-1] >= 9:
            times = counts[-step:].sum()
            heap = top[0] >= 99 and times >= max(5, 4 * counts[:-step][-5:].max()) and len(rest) >= 20
            if top[0] > (2 if times > 1 else 3) * rest[-1] or (heap and top[0] > rest[-1] + 1):
                found = top.tolist()
                break
    negative = distinct[distinct < 0].tolist()
    if 0 < len(negative) <= min(MOST_CODES, len(distinct) - 2):
        lowest, spread = distinct[len(negative)], np.ptp(distinct[len(negative) :])
        # A difference or a scale around zero has negative values too, but close to its others.
        apart = negative[-1] <= -7 or lowest - negative[-1] > max(2, spread / 20)
        if apart and all(each == -1 or _CODE.fullmatch(spelt(each)) for each in negative):
            found += negative
    return found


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

"""Levels, sites and outcome values that under five patients have, pooled before anything can show them.

A rare value may be a remark or a diagnosis that points to one person, and no model can learn from it. It is
pooled in the cohort itself, so its name reaches no score file, report or model.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cleaning.spellings import meanings
from cohortbench.cohorts.cohort import OTHER, Categories, Column
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.values import is_numeral
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.words import counted, listing

_ANSWER = re.compile(r"(\d+\W?_?\s?)?(yes|no|(un)?checked|(fe)?male)")
SMALL_SITES = "(small sites)"
ALL_RARE = f"each of its values occurs in under {FEWEST_SHOWN} patients"


def patients_with(codes: Ints, count: int, groups: Ints | None) -> Ints:
    """For each of `count` codes. -1 is no code."""
    known = codes >= 0
    if groups is None:
        return np.bincount(codes[known], minlength=count)
    return np.bincount(np.unique(groups[known] * count + codes[known]) % count, minlength=count)


def is_rare(names: Sequence[str], patients: Ints) -> Flags:
    """Of two values that are numbers or yes and no, neither says anything about anyone."""
    plain = len(names) <= 2 and all(is_numeral(key) or _ANSWER.fullmatch(key) for key in meanings(names))
    return (patients < FEWEST_SHOWN) & (not plain)


def pooled(labels: Categories, rare: Flags, name: str = OTHER) -> Categories:
    if not rare.any():
        return labels
    places = np.append(np.where(rare, (~rare).sum(), np.cumsum(~rare) - 1), -1)
    return Categories(
        (*(each for each, out in zip(labels.names, rare, strict=True) if not out), name), places[labels.codes]
    )


def pooled_labels(labels: Categories, groups: Ints | None) -> Categories:
    return pooled(labels, is_rare(labels.names, patients_with(labels.codes, len(labels.names), groups)))


def pooled_sites(sites: Categories, groups: Ints | None, findings: Findings) -> Categories:
    """Where the small sites are too few even together, the next smallest joins them."""
    patients = patients_with(sites.codes, len(sites.names), groups)
    rare = patients < FEWEST_SHOWN
    if rare.any() and not rare.all() and patients[rare].sum() < FEWEST_SHOWN:
        joins = np.where(rare, np.inf, patients).argmin()
        rare[joins] = True
        name = f"{sites.names[joins]} and smaller"
    else:
        name = SMALL_SITES
    if rare.any():
        findings.notes.append(f"Sites with under {FEWEST_SHOWN} patients are validated as part of '{name}'.")
    return pooled(sites, rare, name)


def pooled_columns(
    columns: Sequence[Column], x: Floats, counted_rows: Flags, groups: Ints | None, findings: Findings
) -> tuple[tuple[Column, ...], Floats]:
    """Changes `x` in place. Only the `counted_rows` say what is rare, so that test rows have no say."""
    kept, changed = {}, []
    for at, column in enumerate(columns):
        kept[at] = column
        if column.kind != "nominal":
            continue
        codes = np.nan_to_num(x[:, at], nan=-1).astype(np.int64)
        rare = is_rare(
            column.levels, patients_with(np.where(counted_rows, codes, -1), len(column.levels), groups)
        )
        if rare.all():
            findings.left_out[kept.pop(at).name] = ALL_RARE
        elif rare.any():
            levels = pooled(Categories(column.levels, codes), rare)
            x[:, at] = np.where(codes < 0, np.nan, levels.codes)
            named = tuple(pair for pair in column.codes if pair[1] in levels.names)
            kept[at] = replace(column, levels=levels.names, codes=named, ordered_numbers=False)
            changed.append(f"{counted(int(rare.sum()), 'value')} of '{column.name}'")
    if changed:
        findings.notes.append(
            f"Pooled as {OTHER}, as under {FEWEST_SHOWN} patients have each: {listing(changed, quote=False)}."
        )
    return tuple(kept.values()), x if len(kept) == len(columns) else x[:, list(kept)]

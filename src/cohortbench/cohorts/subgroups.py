"""The groups of patients in which the winner is also scored."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cohortbench.arrays import Ints
from cohortbench.cohorts.cohort import Categories
from cohortbench.cohorts.external import SourceRows
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.pooling import pooled_labels
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded, spelt
from cohortbench.errors import UserError

MAX_SUBGROUPS = 20


def read_subgroups(
    parts: Sequence[SourceRows], groups: Ints | None, public: bool, findings: Findings
) -> dict[str, Categories]:
    """An external cohort that lacks the column is in no subgroup."""
    subgroups = {}
    for name, cuts in parts[0].settings.subgroups.items():
        with findings.collecting():
            own = parts[0].records.column(name, "subgroups").name
            labels = stacked([_labels(part.records.find(name), part.records, cuts) for part in parts])
            subgroups[own] = labels if public or cuts else pooled_labels(labels, groups)
    return subgroups


def _labels(values: Values | None, records: Records, cuts: Sequence[float]) -> Categories:
    if values is None:
        return Categories((), np.full(len(records), -1))
    if not cuts:
        if values.distinct > MAX_SUBGROUPS:
            raise UserError(
                f"'{values.name}' would give {values.distinct:,} subgroups, and the limit is "
                f"{MAX_SUBGROUPS}. For a measurement, give cut points: `subgroups: "
                f"{{{values.name}: [65, 75]}}`."
            )
        return values.labels
    if values.words:
        raise UserError(
            f"Cut points under `subgroups` need numbers: {records.examples(values, values.is_word)}."
        )
    edges = sorted(set(cuts))
    between = (f"{spelt(low)} to under {spelt(high)}" for low, high in pairwise(edges))
    names = (f"under {spelt(edges[0])}", *between, f"{spelt(edges[-1])} or more")
    return Categories(names, np.where(values.blank, -1, np.searchsorted(edges, values.numbers, "right")))


def stacked(labels: Sequence[Categories]) -> Categories:
    """The labels of several files, one under the other, matched by name."""
    names: dict[str, str] = {}
    for each in labels:
        for name in each.names:
            names.setdefault(folded(name), name)
    place = {key: at for at, key in enumerate(names)}
    codes = [np.array([*(place[folded(name)] for name in each.names), -1])[each.codes] for each in labels]
    return Categories(tuple(names.values()), np.concatenate(codes))

"""One selector after another, each on the columns that the one before kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from cohortbench.arrays import Ints
from cohortbench.methods import stages
from cohortbench.methods.base import Selection, SelectionDetails, Selector, Steps, Transform
from cohortbench.methods.table import Table

# Details that name columns, and details with an entry per column, with the entry for one dropped earlier.
_POSITIONS = ("removed", "leaves")
_PER_COLUMN = {"decisions": "rejected", "clusters": 0, "p_values": None}
_ABOUT_COLUMNS = (*_POSITIONS, *_PER_COLUMN, "linkage", "shadow_max")


@dataclass(frozen=True)
class Chain(Selector):
    steps: tuple[Selector, ...]

    def select(self, train: Table) -> Selection:
        # `origin` has the chain's own position of each column still there; made columns follow these.
        table, origin, scores = train, np.arange(train.width), None
        details: dict[str, Any] = {}
        taken: list[Transform] = []
        for step in self.steps:
            if table.width == 0:
                break
            selection, original = stages.select(table, step), len(origin) == table.width
            if original:
                details |= _relocated(selection.details, origin, train.width)
            else:
                details |= {key: each for key, each in selection.details.items() if key not in _ABOUT_COLUMNS}
            if original and scores is None and selection.scores is not None:
                # A column that was dropped before it could be scored comes last.
                scores = np.full(train.width, selection.scores.min() - 1)
                scores[origin] = selection.scores
            origin = origin[selection.columns[selection.columns < len(origin)]]
            table = stages.selected(table, selection)
            taken.append(Selection(selection.columns, selection.projection))
        made = np.arange(len(origin), table.width)
        projection = Steps((*taken, Selection(made))) if len(made) else None
        return Selection(origin, projection, scores, cast(SelectionDetails, details))


def _relocated(details: Mapping[str, Any], origin: Ints, width: int) -> dict[str, Any]:
    moved = dict(details)
    for key, values in details.items():
        if key in _POSITIONS:
            moved[key] = origin[values].tolist()
        elif key in _PER_COLUMN:
            entries = dict(zip(origin.tolist(), values, strict=True))
            moved[key] = [entries.get(column, _PER_COLUMN[key]) for column in range(width)]
    return moved

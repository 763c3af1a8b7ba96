"""The rows of a file, column by column, before any column has a role."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.values import DecimalMark, Values, folded
from cohortbench.errors import UserError, unknown


@dataclass(frozen=True, eq=False)
class Records:
    columns: dict[str, Values]
    row_numbers: NDArray[np.int64]  # as a spreadsheet would show them, for messages
    notes: tuple[str, ...] = ()
    mark: DecimalMark = field(default_factory=lambda: DecimalMark("."))

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(folded(name), []).append(name)
        return names

    def find(self, name: str) -> Values | None:
        """The column of that name, whatever its spaces and letter case."""
        if name in self.columns:
            return self.columns[name]
        matches = self._folded.get(folded(name), [])
        return self.columns[matches[0]] if len(matches) == 1 else None

    def column(self, name: str, setting: str) -> Values:
        if (found := self.find(name)) is None:
            hint = " If the file has more columns than that, set `separator`." * (len(self.columns) == 1)
            raise UserError(f"In `{setting}`: {unknown('column', name, self.columns)}{hint}")
        return found

    def spelt(self, names: Iterable[str | None]) -> set[str]:
        """The file's own spelling of those of the names that it has."""
        return {found.name for name in names if name and (found := self.find(name)) is not None}

    def take(self, rows: NDArray[np.bool_]) -> "Records":
        if rows.all():
            return self
        columns = {name: values.take(rows) for name, values in self.columns.items()}
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def examples(self, values: Values, rows: NDArray[np.bool_]) -> str:
        """Such as `'<0.01' in row 7, '12 mg' in row 9`. For messages only: it shows patients' values."""
        found = np.flatnonzero(rows)
        shown = ", ".join(f"'{values.text(row)[:40]}' in row {self.row_numbers[row]}" for row in found[:6])
        return shown + (f" and {len(found) - 6:,} more" if len(found) > 6 else "")

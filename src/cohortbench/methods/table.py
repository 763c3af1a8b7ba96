"""The rows that a method learns from."""

import zlib
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.fingerprints import fingerprint
from cohortbench.outcomes import Outcome


@dataclass(frozen=True, eq=False)
class Table:
    """Patients by original columns. Tables are shared between cells, so their arrays are never written to.

    A nominal column (binary ones too) holds codes from 0 to `levels` - 1; any other has `levels` 0. An
    `ordinal` column is a number to models, but resampling must not invent values for it. Blanks are NaN.
    Rows with the same `groups` value stay on one side of every inner split.

    An array is taken to have one value per row unless its field says otherwise.
    """

    x: Floats
    outcome: Outcome
    levels: Ints = field(metadata={"per": "column"})
    ordinal: Flags = field(metadata={"per": "column"})
    seed: int = 0
    weights: Floats | None = None
    groups: Ints | None = None
    counted: bool = False  # the weights are numbers of copies, as in a bag

    def __post_init__(self) -> None:
        # One layout for every table, writable too, so that each kernel is compiled once.
        object.__setattr__(self, "x", np.require(self.x, np.float64, ["C", "W"]))

    def __len__(self) -> int:
        return len(self.x)

    @property
    def y(self) -> Ints:
        return self.outcome.event

    @property
    def width(self) -> int:
        return self.x.shape[1]

    @property
    def nominal(self) -> Flags:
        return self.levels > 0

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def prevalence(self) -> float:
        return float(np.average(self.y, weights=self.weights))

    @cached_property
    def has_blanks(self) -> bool:
        return bool(np.isnan(self.x).any())

    @cached_property
    def digest(self) -> bytes:
        """Equal for equal tables however they came about, which is what lets cells share a stage."""
        return fingerprint(self)

    def seed_for(self, purpose: str) -> int:
        """A 31-bit seed that depends on the study's seed, the training folds and the purpose alone."""
        return zlib.crc32(f"{self.seed} {purpose}".encode()) >> 1

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(self.seed_for(purpose))

    def rows(self, index: Ints, purpose: str | None = None) -> "Table":
        """Some rows. A `purpose` such as "bag 3" gives them random draws of their own."""
        seed = self.seed if purpose is None else self.seed_for(purpose)
        return replace(self, outcome=self.outcome.rows(index), seed=seed, **self._taken("row", index))

    def copies(self, index: Ints, purpose: str | None = None) -> "Table":
        """Rows drawn with replacement. Copies of a row form a group, so no inner split parts them."""
        grouped = self if self.groups is not None else replace(self, groups=np.arange(len(self)))
        return grouped.rows(index, purpose)

    def repeated(self, times: Floats, purpose: str) -> "Table":
        """Without weights. Each row so many times, and random ones once more to make up the fractions."""
        order, whole = self.random(purpose).permutation(len(self)), np.floor(times)
        whole[order] += np.diff(np.rint(np.cumsum((times - whole)[order])), prepend=0)
        return replace(self, weights=None).copies(np.repeat(np.arange(len(self)), whole.astype(np.int64)))

    def columns(self, index: Ints) -> "Table":
        return replace(self, x=self.x.take(index, axis=1), **self._taken("column", index))

    def relabelled(self, event: Ints | Flags) -> "Table":
        return replace(self, outcome=Outcome(event.astype(np.int64)))

    def _taken(self, per: str, index: Ints) -> dict[str, Any]:
        values = (
            (each.name, getattr(self, each.name))
            for each in fields(self)
            if each.metadata.get("per", "row") == per
        )
        return {name: array[index] for name, array in values if isinstance(array, np.ndarray)}

"""The rows that a method learns from."""

import hashlib
import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Table:
    """Patients by original columns. Tables are shared between cells, so their arrays are never written to.

    A nominal column (binary ones too) holds codes from 0 to `levels` - 1; any other has `levels` 0. An
    `ordinal` column is a number to models, but resampling must not invent values for it. Blanks are NaN.
    Rows with the same `groups` value stay on one side of every inner split.
    """

    x: Floats
    y: Ints
    levels: Ints
    ordinal: Flags
    seed: int = 0
    weights: Floats | None = None
    groups: Ints | None = None
    counted: bool = False  # the weights are numbers of copies, as in a bag

    def __post_init__(self) -> None:
        # One layout for every table, writable too, so that each kernel is compiled once.
        object.__setattr__(self, "x", np.require(self.x, np.float64, ["C", "W"]))
        object.__setattr__(self, "y", np.require(self.y, np.int64, ["C", "W"]))

    def __len__(self) -> int:
        return len(self.y)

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
        state = hashlib.sha256(repr((self.x.shape, self.seed, self.weights is None, self.counted)).encode())
        for array in (self.x, self.y, self.levels, self.ordinal, self.weights, self.groups):
            if array is not None:
                state.update(np.ascontiguousarray(array).data)
        return state.digest()

    def seed_for(self, purpose: str) -> int:
        """A 31-bit seed that depends on the study's seed, the training folds and the purpose alone."""
        return zlib.crc32(f"{self.seed} {purpose}".encode()) >> 1

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(self.seed_for(purpose))

    def rows(self, index: Ints, purpose: str | None = None) -> "Table":
        """Some rows. A `purpose` such as "bag 3" gives them random draws of their own."""
        return replace(
            self,
            x=self.x[index],
            y=self.y[index],
            seed=self.seed if purpose is None else self.seed_for(purpose),
            weights=None if self.weights is None else self.weights[index],
            groups=None if self.groups is None else self.groups[index],
        )

    def copies(self, index: Ints, purpose: str | None = None) -> "Table":
        """Rows drawn with replacement. Copies of a row form a group, so no inner split parts them."""
        grouped = self if self.groups is not None else replace(self, groups=np.arange(len(self)))
        return grouped.rows(index, purpose)

    def columns(self, index: Ints) -> "Table":
        return replace(
            self, x=self.x.take(index, axis=1), levels=self.levels[index], ordinal=self.ordinal[index]
        )

"""The kernels of the support vector machines. Matrices come from BLAS, in the precision of their input."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.arrays import Floats
from cohortbench.methods.base import Fitted

Matrix = NDArray[Any]  # single or double precision

BLOCK_CELLS = 1 << 18


class Similarity(Fitted, ABC):
    @abstractmethod
    def between(self, a: Matrix, b: Matrix) -> Matrix:
        """The kernel of each row of `a` with each row of `b`."""

    def weighted_sum(self, a: Matrix, b: Matrix, coefficients: Floats) -> Floats:
        """`between(a, b) @ coefficients`, in bounded memory."""
        rows = max(128, BLOCK_CELLS // max(len(b), 1))
        total = np.empty(len(a))
        for start in range(0, len(a), rows):
            total[start : start + rows] = self.between(a[start : start + rows], b) @ coefficients
        return total


@dataclass(frozen=True, eq=False)
class Polynomial(Similarity):
    degree: int
    gamma: float
    offset: float

    def between(self, a: Matrix, b: Matrix) -> Matrix:
        base = (self.gamma * a) @ b.T
        base += self.offset
        power = base
        for _ in range(self.degree - 1):
            power = power * base
        return power


@dataclass(frozen=True, eq=False)
class Radial(Similarity):
    gamma: float

    def between(self, a: Matrix, b: Matrix) -> Matrix:
        exponent = _squared_distances(a, b, -self.gamma)
        return np.exp(exponent, out=exponent)


@dataclass(frozen=True, eq=False)
class Pearson(Similarity):
    """The Pearson VII universal kernel of Üstün, Melssen and Buydens (2006)."""

    omega: float
    sigma: float

    def between(self, a: Matrix, b: Matrix) -> Matrix:
        base = _squared_distances(a, b, 4 * (2 ** (1 / self.omega) - 1) / self.sigma**2)
        base += 1
        base **= -self.omega
        return base


def _squared_distances(a: Matrix, b: Matrix, factor: float) -> Matrix:
    """`factor` times |a - b|², as one matrix product: two more columns carry the norms."""
    left = np.column_stack([-2 * a, np.einsum("ij,ij->i", a, a), np.ones(len(a), a.dtype)])
    right = np.column_stack([b, np.ones(len(b), b.dtype), np.einsum("ij,ij->i", b, b)])
    return (factor * left) @ right.T

"""Principal components (Hotelling 1933) of the standardised, encoded columns."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Selection, Selector, Transform
from cohortbench.methods.encoding import Encoder, encode
from cohortbench.methods.sharing import note, shared
from cohortbench.methods.sums import Sum, Sums
from cohortbench.methods.table import Table

DEFAULT_VARIANCE = 0.95


@dataclass(frozen=True, eq=False)
class Components(Transform):
    encoder: Encoder
    axes: Floats

    def apply(self, x: Floats) -> Floats:
        return self.encoder.apply(x) @ self.axes

    def makes(self, given: Sums) -> Sums:
        encoded = self.encoder.makes(given)
        return [Sum.weighted(encoded, axis) for axis in self.axes.T]


@dataclass(frozen=True)
class Pca(Selector):
    """Equal to scikit-learn's `StandardScaler` followed by `PCA`, signs included."""

    k: int | None
    variance: float | None

    def select(self, train: Table) -> Selection:
        encoder, z, shares, vectors = _decomposition(train)
        wanted = self.k or np.searchsorted(shares.cumsum(), self.variance or DEFAULT_VARIANCE, "right") + 1
        if self.k and self.k > len(shares):
            note(f"The training rows have fewer than {self.k} principal components, so all were kept.")
        axes = vectors[:, :wanted]
        if z is not None:
            axes = z.T @ axes
            axes /= np.linalg.norm(axes, axis=0)
        if axes.size:
            axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
        return Selection(
            np.arange(0), Components(encoder, axes), details={"variance": shares[:wanted].tolist()}
        )


@shared
def _decomposition(train: Table) -> tuple[Encoder, Floats | None, Floats, Floats]:
    """Shares of the variance, falling, with their eigenvectors.

    A wide table is decomposed by its rows, and its encoded rows come too: they turn those vectors into axes.
    """
    encoder, z = encode(train)
    wide = z.shape[1] > len(z)
    values, vectors = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    # Indicators sum to one and columns can be constant. What such directions hold is rounding error, which
    # a classifier that scales its columns would take for data.
    real = np.flatnonzero(values > 1e-11 * max(values.max(initial=0.0), 1.0))[::-1]
    return encoder, z if wide else None, values[real] / values[real].sum(), vectors[:, real]

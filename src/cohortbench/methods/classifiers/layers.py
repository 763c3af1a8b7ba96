"""What the two deep networks share: their layers, their batches and Adam (Kingma and Ba 2015).

Functions that take `xp` run on NumPy or on `jax.numpy`, so a network trained with JAX is scored without it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.arrays import Floats
from cohortbench.methods.base import Model
from cohortbench.methods.odds import expit, logit
from cohortbench.methods.table import Table

Singles = NDArray[np.float32]

WINDOW = 3  # columns that a convolution sees at once
MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8
BLOCK_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Network(Model):
    """`layers` holds (weights, biases): first the convolutions, then the dense layers, then the output."""

    layers: tuple[tuple[Singles, Singles], ...]
    convolutions: int

    def score(self, x: Floats) -> Floats:
        per_row = x.shape[1] * (len(self.layers[0][1]) if self.convolutions else 1)
        rows = max(1, BLOCK_CELLS // max(per_row, *(len(biases) for _, biases in self.layers)))
        scores = np.empty(len(x))
        for start in range(0, len(x), rows):
            scores[start : start + rows] = log_odds(
                np, self.layers, self.convolutions, x[start : start + rows]
            )
        # BLAS rounds a row differently by its position, which would break ties between equal patients.
        return expit(scores.round(9))


def log_odds(xp: ModuleType, layers: Sequence[tuple[Any, Any]], convolutions: int, x: Any) -> Any:
    signal = x[:, :, None]
    for weights, biases in layers[:convolutions]:
        signal = _pooled(xp, xp.maximum(_convolved(xp, signal, weights) + biases, 0))
    signal = signal.reshape(len(x), -1)
    for weights, biases in layers[convolutions:-1]:
        signal = xp.maximum(signal @ weights + biases, 0)
    weights, biases = layers[-1]
    return (signal @ weights + biases)[:, 0]


def _convolved(xp: ModuleType, signal: Any, weights: Any) -> Any:
    """Signals are rows × positions × maps. Zeros at both ends keep the number of positions."""
    rows, positions, _ = signal.shape
    padded = xp.pad(signal, ((0, 0), (WINDOW // 2, WINDOW // 2), (0, 0)))
    windows = xp.concatenate([padded[:, shift : shift + positions] for shift in range(WINDOW)], axis=2)
    return (windows.reshape(rows * positions, -1) @ weights).reshape(rows, positions, -1)


def _pooled(xp: ModuleType, signal: Any) -> Any:
    """The larger of each pair of positions; an odd last one stands alone."""
    even = xp.pad(signal, ((0, 0), (0, signal.shape[1] % 2), (0, 0)))
    return xp.maximum(even[:, ::2], even[:, 1::2])


def first_layers(shapes: Sequence[tuple[int, int]], train: Table) -> list[tuple[Singles, Singles]]:
    """Uniform weights after Glorot and Bengio (2010), as in Keras. The output starts at the prevalence."""
    random, layers = train.random("first weights"), []
    for inputs, outputs in shapes:
        draws = 2 * random.random((inputs, outputs), dtype=np.float32) - 1
        layers.append((draws * (6 / (inputs + outputs)) ** 0.5, np.zeros(outputs, np.float32)))
    layers[-1][1][:] = logit(np.array(train.prevalence))
    return layers


def batches(z: Floats, train: Table, size: int, epochs: int) -> Iterator[tuple[Singles, Singles, Singles]]:
    """(rows, outcomes, each row's share of the loss), reshuffled every epoch.

    All have one size, so that JAX compiles once: the last of an epoch is filled with rows that do not count.
    """
    random = train.random("batches")
    x, y = z.astype(np.float32), train.y.astype(np.float32)
    shares = (train.row_weights / train.row_weights.mean() / size).astype(np.float32)
    for _ in range(epochs):
        order = np.pad(random.permutation(len(x)), (0, -len(x) % size))
        counted = shares[order]
        counted[len(x) :] = 0
        shuffled = (
            x[order].reshape(-1, size, x.shape[1]),
            y[order].reshape(-1, size),
            counted.reshape(-1, size),
        )
        yield from zip(*shuffled, strict=True)


def adam_rate(rate: float, step: int) -> float:
    """The rate of a step, counted from 1, corrected for the moments' start at 0."""
    return rate * (1 - SQUARE_DECAY**step) ** 0.5 / (1 - MEAN_DECAY**step)


def adam(
    xp: ModuleType, values: Any, mean: Any, square: Any, gradient: Any, rate: Any
) -> tuple[Any, Any, Any]:
    """The values and the gradient's two running moments after one step."""
    # The tiny terms keep the moments of a dead unit from decaying into slow subnormal numbers.
    mean = MEAN_DECAY * mean + ((1 - MEAN_DECAY) * gradient + 1e-25)
    square = SQUARE_DECAY * square + ((1 - SQUARE_DECAY) * gradient * gradient + 1e-30)
    return values - rate * mean / (xp.sqrt(square) + EPSILON), mean, square

"""A dense network of rectified units, trained by Adam on the log loss: the ANN of Khan (2025)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.layers import Network, Singles, adam, adam_rate, batches, first_layers
from cohortbench.methods.encoding import encode
from cohortbench.methods.table import Table

Layers = list[tuple[Singles, Singles]]


@dataclass(frozen=True)
class Ann(Classifier):
    layers: int
    units: int
    epochs: int
    batch: int
    rate: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train)
        shapes = list(pairwise([z.shape[1], *[self.units] * self.layers, 1]))
        # The layers are views of one vector, so that a step of Adam is a few array operations in all.
        values = np.concatenate([part.ravel() for layer in first_layers(shapes, train) for part in layer])
        gradient, mean, square = (np.zeros_like(values) for _ in range(3))
        layers, gradients = _as_layers(values, shapes), _as_layers(gradient, shapes)
        for step, batch in enumerate(batches(z, train, min(self.batch, len(z)), self.epochs), start=1):
            backpropagate(layers, *batch, gradients)
            values[:], mean, square = adam(np, values, mean, square, gradient, adam_rate(self.rate, step))
        return Prepared(encoder, Network(tuple(layers), 0))


def backpropagate(layers: Layers, x: Singles, y: Singles, shares: Singles, gradients: Layers) -> None:
    """Fill `gradients` with those of the batch's log loss."""
    signals = [x]
    for weights, biases in layers[:-1]:
        signals.append(np.maximum(signals[-1] @ weights + biases, 0))
    log_odds = signals[-1] @ layers[-1][0][:, 0] + layers[-1][1]
    error = (shares * (0.5 + 0.5 * np.tanh(log_odds / 2) - y))[:, None]
    for depth in reversed(range(len(layers))):
        np.dot(signals[depth].T, error, out=gradients[depth][0])
        np.add.reduce(error, axis=0, out=gradients[depth][1])
        if depth:
            error = np.dot(error, layers[depth][0].T) * (signals[depth] > 0)


def _as_layers(vector: Singles, shapes: list[tuple[int, int]]) -> Layers:
    ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in shapes])
    blocks = [
        part.reshape(-1, shape[1]) for part, shape in zip(np.split(vector, ends[:-1]), shapes, strict=True)
    ]
    return [(block[:-1], block[-1]) for block in blocks]

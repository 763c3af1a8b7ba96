"""The one-dimensional convolutional network of Khan (2025), trained with JAX.

JAX is imported inside functions only: its threads do not survive the forking of workers.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from cohortbench.methods.base import Classifier, Model, Prepared, Skip
from cohortbench.methods.classifiers.layers import (
    WINDOW,
    Network,
    adam,
    adam_rate,
    batches,
    first_layers,
    log_odds,
)
from cohortbench.methods.encoding import encode
from cohortbench.methods.table import Table

MAX_WEIGHTS = 20_000_000  # training holds about six copies of them, at 4 bytes each


@dataclass(frozen=True)
class Cnn(Classifier):
    layers: int
    maps: int
    dense_layers: int
    units: int
    epochs: int
    batch: int
    rate: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train)
        shapes = self._shapes(z.shape[1])
        if (weights := sum(inputs * outputs for inputs, outputs in shapes)) > MAX_WEIGHTS:
            raise Skip(
                f"With {z.shape[1]:,} encoded columns the network would have {weights:,} weights; the "
                f"limit is {MAX_WEIGHTS:,}. Select fewer columns, or lower `units` or `maps`."
            )
        advance = _training_step(self.layers)
        state: Any = [
            [(part, np.zeros_like(part), np.zeros_like(part)) for part in layer]
            for layer in first_layers(shapes, train)
        ]
        for step, batch in enumerate(batches(z, train, self.batch, self.epochs), start=1):
            state = advance(state, *batch, np.float32(adam_rate(self.rate, step)))
        layers = tuple((np.array(weights[0]), np.array(biases[0])) for weights, biases in state)
        return Prepared(encoder, Network(layers, self.layers))

    def _shapes(self, columns: int) -> list[tuple[int, int]]:
        """(inputs, outputs) of each layer's weights."""
        convolutions = [(WINDOW * maps, self.maps) for maps in [1, *[self.maps] * (self.layers - 1)]]
        positions = -(-columns // 2**self.layers)
        return [*convolutions, *pairwise([positions * self.maps, *[self.units] * self.dense_layers, 1])]


@cache
def _training_step(convolutions: int) -> Callable[..., Any]:
    """A compiled step of Adam. The state holds (values, mean, square) of each layer's weights and biases."""
    # A cell has one core. JAX sizes its thread pool from this when it first computes.
    os.environ.setdefault("PJRT_NPROC", "1")
    import jax
    import jax.numpy as jnp

    def loss(layers: Any, x: Any, y: Any, shares: Any) -> Any:
        scores = log_odds(jnp, layers, convolutions, x)
        return shares @ (jnp.logaddexp(0, scores) - y * scores)

    def advance(state: Any, x: Any, y: Any, shares: Any, rate: Any) -> Any:
        gradients = jax.grad(loss)([[part[0] for part in layer] for layer in state], x, y, shares)
        return [
            [adam(jnp, *part, gradient, rate) for part, gradient in zip(*layer, strict=True)]  # type: ignore[call-arg]
            for layer in zip(state, gradients, strict=True)
        ]

    return jax.jit(advance, donate_argnums=0)

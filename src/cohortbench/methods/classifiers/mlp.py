"""A perceptron with one hidden layer, trained as WEKA's MultilayerPerceptron is (Rumelhart et al. 1986).

Sigmoid units, one output per outcome, squared error, and an update with momentum after every row. The last
weight of each unit is its bias.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model
from cohortbench.methods.encoding import Encoder, encode
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.kernels import vector_kernel
from cohortbench.methods.odds import expit
from cohortbench.methods.table import Table

Singles = NDArray[np.float32]

MOST_BY_DEFAULT = 100  # hidden units: WEKA's rule would give 12 million weights for 5,000 columns
LANES = 8  # rows are padded with zeros to whole vector registers


@dataclass(frozen=True, eq=False)
class Perceptron(Model):
    encoder: Encoder
    hidden: Floats
    output: Floats

    def score(self, x: Floats) -> Floats:
        signal = _inputs(self.encoder, x)
        for layer in (self.hidden, self.output):
            signal = expit(np.einsum("ij,uj->iu", signal, layer[:, :-1]) + layer[:, -1])
        signal += 1e-300
        return signal[:, 1] / signal.sum(axis=1)


@dataclass(frozen=True)
class Mlp(Classifier):
    units: int | None
    rate: float
    momentum: float
    epochs: int

    def fit(self, train: Table) -> Model:
        encoder, random = _centred_on_range(train), train.random("mlp")
        order, width = random.permutation(len(train)), len(encoder.source) + 1
        inputs = np.column_stack([_inputs(encoder, train.x[order]), np.ones(len(train))])
        units = self.units or min((width + 1) // 2, MOST_BY_DEFAULT)
        hidden = _padded(random.uniform(-0.05, 0.05, (units, width)))
        output = random.uniform(-0.05, 0.05, (2, units + 1)).astype(np.float32)
        rates = (self.rate * train.row_weights[order]).astype(np.float32)
        _train(_padded(inputs), train.y[order], rates, np.float32(self.momentum), self.epochs, hidden, output)
        return Perceptron(encoder, hidden[:, :width].astype(np.float64), output.astype(np.float64))


def _centred_on_range(train: Table) -> Encoder:
    """Maps each encoded column to [-1, 1], and a constant one to 0."""
    # Medians and modes lie within the known values, so filling blanks with them leaves the ranges alone.
    encoder, z = encode(impute(train)[1] if train.has_blanks else train, "range")
    return replace(
        encoder, centre=encoder.centre + encoder.spread * z.max(axis=0) / 2, spread=encoder.spread / 2
    )


def _inputs(encoder: Encoder, x: Floats) -> Floats:
    """A blank sends no signal."""
    return np.nan_to_num(encoder.apply(x), copy=False)


def _padded(matrix: Floats) -> Singles:
    return np.ascontiguousarray(np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % LANES))), dtype=np.float32)


@vector_kernel
def _train(
    inputs: Singles,
    y: Ints,
    rates: Singles,
    momentum: np.float32,
    epochs: int,
    hidden: Singles,
    output: Singles,
) -> None:
    units, one = len(hidden), np.float32(1)
    hidden_moves, output_moves = np.zeros_like(hidden), np.zeros_like(output)
    signals, outputs = np.ones((1, units + 1), np.float32), np.empty((1, 2), np.float32)
    hidden_errors, output_errors = np.empty(units, np.float32), np.empty(2, np.float32)
    for _ in range(epochs):
        for row in range(len(y)):
            _activate(hidden, inputs, row, signals)
            _activate(output, signals, 0, outputs)
            for outcome in range(2):
                given = outputs[0, outcome]
                output_errors[outcome] = (
                    rates[row] * (np.float32(y[row] == outcome) - given) * given * (one - given)
                )
            for unit in range(units):
                blame = output_errors[0] * output[0, unit] + output_errors[1] * output[1, unit]
                hidden_errors[unit] = blame * signals[0, unit] * (one - signals[0, unit])
            _adjust(output, output_moves, output_errors, signals, 0, momentum)
            _adjust(hidden, hidden_moves, hidden_errors, inputs, row, momentum)


@vector_kernel
def _activate(weights: Singles, inputs: Singles, row: int, signals: Singles) -> None:
    for unit in range(len(weights)):
        total = np.float32(0)
        for each in range(weights.shape[1]):
            total += weights[unit, each] * inputs[row, each]
        signals[0, unit] = total
    for unit in range(len(weights)):
        signals[0, unit] = np.float32(1) / (np.float32(1) + np.exp(min(-signals[0, unit], np.float32(25))))


@vector_kernel
def _adjust(
    weights: Singles, moves: Singles, errors: Singles, inputs: Singles, row: int, momentum: np.float32
) -> None:
    for unit in range(len(weights)):
        # The tiny term keeps the moves of a saturated unit from decaying into slow subnormal numbers.
        error = errors[unit] + np.float32(1e-20)
        for each in range(weights.shape[1]):
            move = error * inputs[row, each] + momentum * moves[unit, each]
            moves[unit, each] = move
            weights[unit, each] += move

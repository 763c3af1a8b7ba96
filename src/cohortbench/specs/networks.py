"""Specs of the neural networks."""

from collections.abc import Mapping
from typing import Any

from cohortbench.specs.declare import Option, Spec, number, whole


def _adam_options(epochs: int, rate: float) -> dict[str, Option]:
    return {
        "epochs": whole(epochs, "Passes over the training rows", high=100_000),
        "batch": whole(32, "Rows per step", high=4096),
        "rate": number(rate, "Adam's learning rate", high=1),
    }


def _mlp_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    units = options["units"] or min(columns // 2 + 1, 100)
    return 1e-3 + options["epochs"] * rows * (6e-8 + units * (1.2e-8 + 1.2e-10 * columns))


def _ann_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    weights = options["units"] * (columns + options["layers"] * options["units"])
    step = 2e-5 * (options["layers"] + 1) + weights * (3e-9 + 1e-10 * options["batch"])
    return 1e-3 + options["epochs"] * (1 + rows // options["batch"]) * step


def _cnn_seconds(rows: int, columns: int, options: Mapping[str, Any]) -> float:
    maps, units, batch = options["maps"], options["units"], options["batch"]
    dense = units * (units * (options["dense_layers"] - 1) + maps * columns / 2 ** options["layers"])
    step = dense * (3e-9 + 1e-10 * batch) + 4e-10 * batch * columns * maps**2
    return 0.5 + options["epochs"] * (1 + rows // batch) * step


SPECS = (
    Spec(
        "mlp",
        "classifiers.mlp:Mlp",
        "A perceptron with one hidden layer of sigmoid units, updated after every row.",
        source="Rumelhart, Hinton and Williams 1986; WEKA's MultilayerPerceptron",
        differences="Other random draws, single precision, and at most 100 hidden units by default. As in "
        "WEKA, a blank counts as the middle of its column's range and a row's weight multiplies the rate.",
        options={
            "units": whole(None, "Hidden units; by default (encoded columns + 2) / 2, up to 100", high=4096),
            "rate": number(0.3, "Learning rate", high=1),
            "momentum": number(0.2, "Share of the last update that is added to the next", 0, 0.99),
            "epochs": whole(500, "Passes over the training rows", high=100_000),
        },
        abilities=("probabilities", "weights", "missing"),
        grid={"units": (2, 8), "epochs": (20, 100, 500)},
        seconds=_mlp_seconds,
    ),
    Spec(
        "ann",
        "classifiers.ann:Ann",
        "A dense network of rectified units on standardised columns, trained by Adam.",
        source="Khan 2025; Kingma and Ba 2015",
        differences="The paper gives three hidden layers and Adam. The batch, rate and first weights are "
        "Keras's defaults; the units and epochs are chosen here. The output starts at the prevalence.",
        options={
            "layers": whole(3, "Hidden layers", high=20),
            "units": whole(16, "Units in each hidden layer", high=2048),
            **_adam_options(30, 1e-3),
        },
        abilities=("probabilities", "weights"),
        grid={"units": (16, 64), "epochs": (10, 30, 100)},
        seconds=_ann_seconds,
    ),
    Spec(
        "cnn",
        "classifiers.cnn:Cnn",
        "A one-dimensional convolutional network along the standardised columns, so their order matters.",
        source="Khan 2025",
        differences="The paper gives the layers and their sizes. Windows of 3, pooling by 2, rectified units "
        "and the training schedule are chosen here. One logistic output stands for a softmax over two. "
        "Networks of over 20 million weights (about 700 encoded columns by default) are skipped.",
        options={
            "layers": whole(2, "Convolution layers, each followed by max-pooling", low=2, high=5),
            "maps": whole(91, "Feature maps in each convolution layer", high=1024),
            "dense_layers": whole(4, "Dense layers after the convolutions", high=20),
            "units": whole(1024, "Units in each dense layer", high=4096),
            **_adam_options(10, 3e-4),
        },
        abilities=("probabilities", "weights"),
        grid={"layers": (2, 3)},
        imports=("jax",),
        extra="deep",
        seconds=_cnn_seconds,
        memory=lambda rows, columns, options: 6e8,
    ),
)

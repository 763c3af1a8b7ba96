from dataclasses import replace

import numpy as np
import pytest

from cohortbench.methods.classifiers import mlp
from cohortbench.metrics.ranking import auc
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table
from tests.support import make, mixed_table


@pytest.mark.parametrize("cohort", COHORTS)
def test_out_of_fold_predictions_are_as_close_to_wekas_as_its_own_reruns(cohort):
    y, ours, weka = beside_weka(make("classifier", "mlp"), cohort, "MultilayerPerceptron")
    assert np.mean((ours > 0.5) == (weka > 0.5)) >= 0.85
    assert np.mean((ours > 0.5) == y) == pytest.approx(np.mean((weka > 0.5) == y), abs=0.04)
    assert auc(y, ours) == pytest.approx(auc(y, weka), abs=0.05)


def test_training_is_online_backpropagation_with_momentum():
    random = np.random.default_rng(0)
    x, y, rates = random.uniform(-1, 1, (20, 8)), np.arange(20) % 2, random.uniform(0.1, 0.6, 20)
    hidden, output = random.normal(size=(3, 8)), random.normal(size=(2, 4))
    trained = hidden.astype(np.float32), output.astype(np.float32)
    mlp._train(x.astype(np.float32), y, rates.astype(np.float32), np.float32(0.2), 3, *trained)
    hidden_move = output_move = 0
    for row in [*range(20)] * 3:
        signals = np.append(1 / (1 + np.exp(-hidden @ x[row])), 1)
        given = 1 / (1 + np.exp(-output @ signals))
        error = rates[row] * (np.eye(2)[y[row]] - given) * given * (1 - given)
        output_move = np.outer(error, signals) + 0.2 * output_move
        hidden_move = np.outer((error @ output * signals * (1 - signals))[:-1], x[row]) + 0.2 * hidden_move
        hidden, output = hidden + hidden_move, output + output_move
    np.testing.assert_allclose(trained[0], hidden, atol=1e-5)
    np.testing.assert_allclose(trained[1], output, atol=1e-5)


def test_the_hidden_layer_has_half_as_many_units_as_inputs_and_outcomes():
    assert make("classifier", "mlp", epochs=1).fit(mixed_table()).hidden.shape == ((8 + 2) // 2, 8 + 1)


def test_a_blank_counts_as_the_middle_of_the_range():
    model = make("classifier", "mlp").fit(numeric_table([[2], [3], [np.nan], [4], [10]], [0, 0, 1, 1, 1]))
    blank, middle = model.score(np.array([[np.nan], [6]]))
    assert blank == middle


def test_a_weight_multiplies_the_rate():
    table = mixed_table()
    doubled = make("classifier", "mlp", epochs=20).fit(replace(table, weights=np.full(len(table), 2.0)))
    faster = make("classifier", "mlp", epochs=20, rate=0.6).fit(table)
    np.testing.assert_array_equal(doubled.score(table.x), faster.score(table.x))

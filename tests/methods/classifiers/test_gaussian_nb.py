import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.methods.classifiers.peers import numeric_table, one_hot, weighted, wide_table
from tests.support import make, mixed_table


@pytest.mark.parametrize("table", [mixed_table(), weighted(mixed_table(), 10), wide_table()])
def test_risks_equal_scikit_learns(table):
    peer = make_pipeline(one_hot(table), StandardScaler(), GaussianNB())
    peer.fit(table.x, table.y, gaussiannb__sample_weight=table.weights)
    ours = make("classifier", "gaussian_nb").fit(table).score(table.x)
    np.testing.assert_allclose(ours, peer.predict_proba(table.x)[:, 1], atol=1e-10)


def test_a_new_value_in_a_constant_column_is_no_evidence():
    model = make("classifier", "gaussian_nb").fit(
        numeric_table([[0, 5], [2, 5], [1, 5], [4, 5]], [0, 0, 1, 1])
    )
    usual, new = model.score(np.array([[2.0, 5], [2, 5000]]))
    assert new == pytest.approx(usual)

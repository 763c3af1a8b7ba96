import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from cohortbench.methods.classifiers.layers import batches, first_layers
from cohortbench.methods.encoding import encode
from tests.support import make, mixed_table


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_from_the_same_start_it_learns_what_scikit_learns_network_does():
    table = mixed_table()
    z, start = encode(table)[1], first_layers([(8, 16), (16, 16), (16, 16), (16, 1)], table)
    peer = MLPClassifier(
        (16, 16, 16), alpha=0, batch_size=len(z), max_iter=1, warm_start=True, random_state=0
    )
    peer.fit(z, table.y)
    peer.coefs_, peer.intercepts_ = ([layer[part].astype(float) for layer in start] for part in (0, 1))
    peer.set_params(max_iter=40, n_iter_no_change=99).fit(z, table.y)
    ours = make("classifier", "ann", epochs=40, batch=len(z)).fit(table)
    np.testing.assert_allclose(ours.score(table.x), peer.predict_proba(z)[:, 1], atol=1e-3)


def test_every_row_counts_once_an_epoch_in_batches_of_one_size():
    table = mixed_table(70)
    rows, _, shares = map(np.stack, zip(*batches(np.arange(70.0)[:, None], table, 32, 1), strict=True))
    assert rows.shape == (3, 32, 1)
    assert sorted(rows[shares > 0, 0]) == list(range(70))

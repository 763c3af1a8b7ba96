import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cohortbench.methods.classifiers.knn import nearest
from cohortbench.methods.sharing import logging_fits
from tests.methods.classifiers.peers import numeric_table, one_hot
from tests.support import make, mixed_table


@pytest.mark.parametrize("k", [1, 5, 41])
def test_risks_equal_scikit_learns_across_blocks(k):
    table, x = mixed_table(1100), mixed_table(600, seed=1).x
    peer = make_pipeline(one_hot(table), StandardScaler(), KNeighborsClassifier(k)).fit(table.x, table.y)
    np.testing.assert_allclose(
        make("classifier", "knn", k=k).fit(table).score(x), peer.predict_proba(x)[:, 1]
    )


def test_the_earlier_row_wins_a_tie_despite_rounding():
    grid = np.random.default_rng(0).integers(0, 3, (700, 4))
    exact = ((grid[:50, None] - grid) ** 2).sum(axis=2).argsort(axis=1, kind="stable")[:, :20]
    np.testing.assert_array_equal(nearest(grid[:50] / 7 - 0.1, grid / 7 - 0.1, 20), exact)


def test_with_fewer_rows_than_k_all_vote_and_a_note_says_so():
    with logging_fits() as fit_log:
        model = make("classifier", "knn").fit(numeric_table([[0], [1], [2], [3]], [0, 0, 0, 1]))
    assert model.score(np.array([[9.0]])) == 0.25
    assert "all of them vote" in "".join(fit_log.notes)

import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from cohortbench.methods.base import Skip
from cohortbench.methods.classifiers.layers import log_odds
from cohortbench.metrics.ranking import auc
from tests.methods.classifiers.peers import wide_table
from tests.support import make, mixed_table

pytestmark = pytest.mark.skipif(not find_spec("jax"), reason="needs the optional extra 'deep'")
TINY = {"maps": 8, "dense_layers": 1, "units": 16, "rate": 0.01}


def test_it_learns_and_gives_the_same_network_twice():
    cnn, train, test = make("classifier", "cnn", **TINY), mixed_table(300), mixed_table(300, seed=1)
    risks = cnn.fit(train).score(test.x)
    assert auc(test.y, risks) > 0.8
    np.testing.assert_array_equal(cnn.fit(train).score(test.x), risks)


def test_another_number_of_rows_compiles_nothing(caplog):
    import jax

    cnn = make("classifier", "cnn", **TINY)
    cnn.fit(mixed_table(100))
    with jax.log_compiles():
        cnn.fit(mixed_table(23))
    assert "Compiling" not in caplog.text


def test_the_default_layers_are_khans():
    expected = [(3, 91), (3 * 91, 91), (4 * 91, 1024), *[(1024, 1024)] * 3, (1024, 1)]
    assert make("classifier", "cnn")._shapes(13) == expected


def test_a_layer_is_a_convolution_then_max_pooling():
    random = np.random.default_rng(0)
    x, window, dense = random.normal(size=7), random.normal(size=(3, 2)), random.normal(size=(8, 1))
    maps = np.array([np.maximum(np.correlate(x, each, "same") + 0.1, 0) for each in window.T])
    pooled = [maps[each, start : start + 2].max() for start in range(0, 7, 2) for each in range(2)]
    assert log_odds(np, [(window, 0.1), (dense, 0.5)], 1, x[None]) == pytest.approx(pooled @ dense + 0.5)


def test_five_layers_take_a_single_column():
    table = mixed_table(200).columns(np.array([0]))
    assert auc(table.y, make("classifier", "cnn", layers=5, **TINY).fit(table).score(table.x)) > 0.7


def test_a_network_too_large_for_memory_is_skipped():
    with pytest.raises(Skip, match="Select fewer columns"):
        make("classifier", "cnn").fit(wide_table(columns=5000))


def test_importing_it_leaves_jax_out_of_a_process_that_may_fork():
    code = "import sys, cohortbench.methods.classifiers.cnn; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

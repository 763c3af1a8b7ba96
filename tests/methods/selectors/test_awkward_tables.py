import json
from dataclasses import replace

import numpy as np
import pytest

from cohortbench.methods import stages
from cohortbench.methods.base import Skip
from cohortbench.methods.imputation.typical import impute
from cohortbench.specs import REGISTRY
from tests.support import make, mixed_table

FOREST = {"random_forest": {"trees": 30}}
QUICK = {
    "importance": {"classifier": FOREST},
    "rfe": {"classifier": FOREST},
    "boruta": {"trees": 10, "runs": 15},
    "genetic": {"generations": 4},
    "backward": {"classifier": "naive_bayes"},
    "chain": {"steps": ["relieff", "cluster", "pca"]},
}


def filled(value, columns):
    train = mixed_table(rows=60)
    x = train.x.copy()
    x[:, columns] = value
    return replace(train, x=x)


def with_events(count):
    return mixed_table(rows=60).relabelled(np.arange(60) < count)


TABLES = {
    "blanks": mixed_table(rows=60, blanks=0.2),
    "all nominal": mixed_table(rows=60).columns(np.array([1, 2])),
    "one number": mixed_table(rows=60).columns(np.array([0])),
    "one nominal": mixed_table(rows=60).columns(np.array([1])),
    "some constant": filled(1.0, [1, 4]),
    "all constant": filled(1.0, slice(None)),
    "some all blank": filled(np.nan, [1, 2, 4]),
    "two events": with_events(2),
    "five events": with_events(5),
    "wider than long": mixed_table(rows=16, noise=20),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", REGISTRY["selector"])
def test_every_selector_gives_a_sound_selection(name, table):
    train, selector = TABLES[table], make("selector", name, **QUICK.get(name, {}))
    before = train.x.copy()
    if (name, table) == ("backward_p", "wider than long"):
        with pytest.raises(Skip, match="25 for 16 rows"):
            stages.select(train, selector)
        return
    selection = stages.select(train, selector)
    assert selection.columns.dtype == np.int64
    assert selection.columns.tolist() == sorted(set(selection.columns) & set(range(train.width)))
    assert np.isfinite(selection.apply(impute(train)[1].x)).all()
    assert json.loads(json.dumps(selection.details, allow_nan=False)) == selection.details
    if selector.can("ranks") or selection.scores is not None:
        assert np.isfinite(selection.scores).sum() == train.width
    np.testing.assert_array_equal(train.x, before)

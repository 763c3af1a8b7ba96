import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cohortbench
from cohortbench.specs import REGISTRY
from tests.methods.tiny import every, small_options
from tests.support import mixed_table, reference_frame, reference_json


@every("selector")
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_selector_returns_the_kept_columns_as_they_were(name, patients):
    x, y = patients
    selector = cohortbench.selector(name, **small_options("selector", name))
    out, kept = selector.fit_transform(x, y), selector.get_support()
    assert list(out) == list(selector.get_feature_names_out()) and out.index.equals(x.index)
    pd.testing.assert_frame_equal(out.iloc[:, : kept.sum()], x.loc[:, kept])
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(selector)).transform(x.iloc[:, ::-1]), out)
    assert "ranks" not in REGISTRY["selector"][name].abilities or selector.scores_.shape == (x.shape[1],)


@pytest.mark.parametrize(
    ("name", "weka"),
    [
        ("info_gain", "info_gain"),
        ("symmetrical_uncertainty", "symmetrical_uncertainty"),
        ("chi2", "chi_squared"),
        ("relieff", "relieff"),
    ],
)
def test_bare_rankers_equal_weka_on_a_frame_with_blanks(name, weka):
    x = reference_frame("hepatitis")
    y = x.pop("event")
    expected = reference_json("weka/rankers.json")["hepatitis"][weka]["scores"]
    assert cohortbench.selector(name).fit(x, y).scores_ == pytest.approx(
        [expected[key] for key in x], abs=1e-9
    )


def test_components_are_those_of_scikit_learn_and_need_no_outcome():
    x = mixed_table().x
    expected = make_pipeline(StandardScaler(), PCA(2)).fit_transform(x)
    selector = cohortbench.selector("pca", k=2)
    assert np.abs(selector.fit_transform(x)) == pytest.approx(np.abs(expected))
    assert not selector.get_support().any() and not hasattr(selector, "scores_")
    x[0, 0] = np.nan
    assert np.isfinite(selector.transform(x)).all()


def test_an_array_gives_an_array_unless_pandas_output_is_asked_for():
    table, selector = mixed_table(), cohortbench.selector("info_gain", k=2)
    out = selector.fit_transform(table.x, table.y)
    assert np.array_equal(out, table.x[:, selector.get_support(indices=True)])
    pipeline = clone(make_pipeline(selector, LogisticRegression()).set_output(transform="pandas"))
    assert list(pipeline.fit(table.x, table.y)[-1].feature_names_in_) == list(
        selector.get_feature_names_out()
    )

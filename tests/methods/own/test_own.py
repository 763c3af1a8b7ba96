import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression

import cohortbench
from cohortbench.errors import UserError
from cohortbench.methods import stages
from cohortbench.methods.base import Skip
from cohortbench.methods.encoding import encode
from cohortbench.methods.own import verify
from cohortbench.methods.sharing import Memo, sharing
from cohortbench.specs.choices import choose
from tests.support import make, mixed_table

MINE = '''
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline


class Vandal:
    """Derives from nothing, and writes to what it is given."""

    def __init__(self, settings=None, random_state=None, n_jobs=-1):
        self.settings, self.random_state, self.n_jobs = settings, random_state, n_jobs

    def fit(self, X, y):
        X[:], y[:] = 0, 0

    def predict(self, X):
        return X[:, 0] > 0

    def get_support(self):
        return [2, 0]

    def fit_resample(self, X, y):
        self.fit(X, y)
        return X[:, :1], y


def forest():
    return make_pipeline(RandomForestClassifier(5, n_jobs=-1))
'''


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "broken.py").write_text("import not_installed_anywhere")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    "name", ["sklearn.linear_model:LogisticRegression", "sklearn.linear_model.LogisticRegression"]
)
def test_a_classifier_gets_encoded_rows_and_weights(name):
    table = replace(mixed_table(), weights=np.arange(120) % 3 + 1.0)
    z = encode(table)[1]
    expected = LogisticRegression(C=0.01).fit(z, table.y, table.weights).predict_proba(z)[:, 1]
    own = make("classifier", name, C="1e-2")
    assert stages.fit(table, own).score(table.x) == pytest.approx(expected)
    assert (
        own.importance(table).shape == (6,)
        and own.importance(table)[:3].min() > own.importance(table)[3:].max()
    )


def test_abilities_come_from_the_class_and_a_margin_is_no_probability():
    table = mixed_table(blanks=0.1)
    svm, knn, plain = (
        make("classifier", name)
        for name in ("sklearn.svm:SVC", "sklearn.neighbors:KNeighborsClassifier", "mine:Vandal")
    )
    assert [(each.can("probabilities"), each.can("weights")) for each in (svm, knn, plain)] == [
        (False, True),
        (True, False),
        (False, False),
    ]
    assert stages.fit_and_score(table, svm, table.x).min() < svm.cut == 0
    assert set(stages.fit_and_score(table, plain, table.x)) == {-1, 1}
    with pytest.raises(Skip, match="weights"):
        stages.fit(replace(table, weights=np.ones(120)), knn)


def test_a_classifier_of_counts_gets_no_negative_number():
    table = mixed_table()
    assert np.isfinite(
        stages.fit(table, make("classifier", "sklearn.naive_bayes:MultinomialNB")).score(
            table.x * [9, 1, 1, 1, 9, 9]
        )
    ).all()


def test_it_is_seeded_and_held_to_one_core_unless_told_otherwise():
    table = mixed_table()
    seed = table.seed_for("own class")
    plain, given = (
        make("classifier", "mine:Vandal", **options).estimator(table)
        for options in ({}, {"random_state": 4, "n_jobs": 2})
    )
    forest = make("classifier", "mine:forest").estimator(table)[0]
    assert [(each.random_state, each.n_jobs) for each in (plain, forest, given)] == [
        (seed, 1),
        (seed, 1),
        (4, 2),
    ]


def test_options_arrive_as_lists_and_dicts():
    settings = {"sizes": [8, 4], "weights": {0: 1, 1: 5}}
    assert make("classifier", "mine:Vandal", settings=settings).estimator(mixed_table()).settings == settings


def test_a_count_and_a_share_that_python_calls_equal_are_different_methods():
    assert (
        len({make("classifier", "sklearn.tree:DecisionTreeClassifier", max_features=one) for one in (1, 1.0)})
        == 2
    )


def test_the_memo_keeps_no_model_of_unknown_size():
    table, own = mixed_table(), make("classifier", "mine:Vandal")
    with sharing(Memo(1 << 30)):
        assert stages.fit(table, own) is not stages.fit(table, own)


def test_a_class_that_writes_to_its_input_harms_no_other_cell():
    table = mixed_table()
    with sharing(Memo(1 << 24)):
        stages.fit(table, make("classifier", "mine:Vandal"))
        assert stages.select(table, make("selector", "mine:Vandal")).columns.tolist() == [0, 2]
        with pytest.raises(UserError, match="must return rows of the 8 columns"):
            stages.resample(table, make("resampling", "mine:Vandal"), make("classifier", "logistic"))
        z = encode(table)[1]
    assert replace(table).digest == mixed_table().digest and np.array_equal(z, encode(mixed_table())[1])


def test_a_selector_keeps_whole_columns():
    table = mixed_table()
    selection, peer = (
        stages.select(table, make("selector", "sklearn.feature_selection:SelectKBest", k=2)),
        SelectKBest(k=2).fit(table.x, table.y),
    )
    assert np.array_equal(selection.columns, peer.get_support(indices=True)) and np.array_equal(
        selection.scores, peer.scores_
    )


def test_any_other_transformer_is_a_projection():
    table = mixed_table()
    made = stages.selected(
        table, stages.select(table, make("selector", "sklearn.decomposition:PCA", n_components=2))
    )
    assert made.x == pytest.approx(PCA(2).fit_transform(encode(table)[1])) and not made.nominal.any()


@pytest.mark.parametrize(
    "name", ["over_sampling:ADASYN", "combine:SMOTETomek", "under_sampling:RandomUnderSampler"]
)
def test_a_sampler_gives_real_levels_and_rows_that_keep_their_groups(name):
    table = mixed_table()
    table = replace(table, x=table.x * [1, 1, 1, 2.5, 1, 1], groups=2 * np.arange(120) + table.y)
    sample = stages.resample(table, make("resampling", f"imblearn.{name}"), make("classifier", "logistic"))
    assert sample.prevalence == pytest.approx(0.5, abs=0.05) and np.array_equal(sample.groups % 2, sample.y)
    for column in (1, 2, 3):
        assert set(sample.x[:, column]) <= set(table.x[:, column])
    others = sample.y == 0
    assert np.array_equal(sample.x[others], table.x[sample.groups[others] // 2])
    assert sample.x[~others].mean(axis=0) == pytest.approx(table.x[table.y == 1].mean(axis=0), abs=0.6)


def test_an_own_classifier_can_be_tuned_resampled_and_calibrated_from_python():
    table = mixed_table()
    own = cohortbench.classifier(
        "sklearn.svm:SVC",
        tune={"gamma": [1e3, 0.1]},
        calibrate="platt",
        resampling="smote",
        class_weight={0: 1, 1: 2},
    )
    assert own.fit(table.x, table.y).best_params_ == {"gamma": 0.1} and own.predict_proba(table.x).shape == (
        120,
        2,
    )


@pytest.mark.parametrize(
    ("axis", "entry", "message"),
    [
        ("classifier", "mien:Vandal", "no module 'mien'"),
        ("classifier", "mine:Vandl", "Did you mean 'Vandal'"),
        ("classifier", "mine.py:Vandal", "not an import path"),
        ("classifier", "models/mine:Vandal", "not an import path"),
        ("classifier", "mine:np", "neither a class nor a function"),
        ("classifier", "broken:Model", "importing 'broken' failed.*not_installed_anywhere"),
        ("classifier", {"mine:Vandal": {"setings": 1}}, "Did you mean 'settings'"),
        ("classifier", {"mine:Vandal": {"tune": {"setings": [1, 2]}}}, "Did you mean 'settings'"),
        ("classifier", {"mine:Vandal": {"tune": True}}, "no default grid"),
        ("classifier", {"adaboost": {"classifier": "mine:Vandl"}}, "Did you mean 'Vandal'"),
        ("classifier", "sklearn.linear_model:Ridge", "is a regressor"),
        ("classifier", "sklearn.preprocessing:StandardScaler", "no predict_proba or"),
        ("selector", "sklearn.feature_selection:RFE", "could not be constructed.*estimator"),
        ("resampling", "sklearn.svm:SVC", "cannot be a sampler"),
    ],
)
def test_a_mistake_is_named_before_any_fit(axis, entry, message):
    with pytest.raises(UserError, match=message):
        verify(choose(axis, entry))

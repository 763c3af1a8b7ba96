from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from cohortbench.errors import ConfigError
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Constant, Skip
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.selectors.paths import geometric_sizes
from cohortbench.methods.selectors.trials import Refitted, aucs
from cohortbench.metrics.ranking import auc
from tests.support import make, mixed_table

FOREST = {"random_forest": {"trees": 60}}


def select(train, name, **options):
    return stages.select(train, make("selector", name, **options))


def planted(seed=0):
    """Twelve columns, of which the last three carry signal: no tie can find them by position."""
    return mixed_table(rows=400, noise=8, seed=seed).columns(np.arange(12)[::-1])


def numbers(train):
    return train.columns(np.flatnonzero(~train.nominal))


def folds_of(train):
    return list(inner_folds(train, 5))


@pytest.mark.parametrize(
    ("name", "options", "most"),
    [
        ("importance", {"k": 3, "classifier": FOREST}, 3),
        ("importance", {"k": 3, "classifier": "svm_rbf"}, 3),
        ("importance", {"k": 3, "classifier": "logistic"}, 3),
        ("lvq", {"k": 3}, 3),
        ("lvq", {"k": 3, "variant": "caret"}, 3),
        ("rfe", {"classifier": FOREST}, 9),
        ("rfe", {"classifier": "logistic", "resampling": "rose"}, 7),
        ("rfe", {"classifier": "svm_linear", "k": 3}, 3),
        ("boruta", {"trees": 60}, 4),
        ("cluster", {}, 6),
        ("genetic", {}, 8),
        ("genetic", {"classifier": "logistic", "population": 12, "generations": 8, "metric": "accuracy"}, 9),
        ("forward", {}, 7),
        ("backward", {}, 7),
        ("backward", {"ranking": "relieff", "resampling": "smote"}, 7),
        ("backward_p", {}, 5),
        ("chain", {"steps": [{"relieff": {"fraction": 0.7}}, "genetic"]}, 7),
        ("chain", {"steps": ["info_gain", "backward"]}, 5),
    ],
    ids=str,
)
def test_planted_signal_is_found_among_noise(name, options, most):
    kept = set(select(planted(), name, **options).columns.tolist())
    assert {9, 10, 11} <= kept
    assert len(kept) <= most


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_sequential_selection_equals_scikit_learns_on_the_same_folds(direction):
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.naive_bayes import GaussianNB

    train = numbers(mixed_table(noise=4))
    peer = SequentialFeatureSelector(
        GaussianNB(), n_features_to_select=3, direction=direction, scoring="roc_auc", cv=folds_of(train)
    )
    expected = peer.fit(train.x, train.y).get_support(indices=True)
    assert select(train, direction, classifier="gaussian_nb", k=3).columns.tolist() == expected.tolist()


def test_rfe_has_the_curve_of_scikit_learns_rfecv():
    from sklearn.feature_selection import RFECV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    train = numbers(mixed_table(noise=4))
    model = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-6))
    peer = RFECV(model, cv=folds_of(train), scoring="roc_auc", importance_getter="named_steps.svc.coef_")
    peer.fit(train.x, train.y)
    selection = select(train, "rfe", classifier={"svm_linear": {"scale": "standard"}})
    sizes, merits = zip(*selection.details["curve"], strict=True)
    assert sizes == (1, 2, 3, 4, 5, 6)
    assert merits == pytest.approx(peer.cv_results_["mean_test_score"], abs=0.005)
    assert selection.columns.tolist() == peer.get_support(indices=True).tolist()


@pytest.mark.parametrize("classifier", ["naive_bayes", "gaussian_nb"])
@pytest.mark.parametrize("resampling", ["none", "rose", {"threshold": {"ratio": 4}}])
@pytest.mark.parametrize("metric", ["auc", "accuracy"])
def test_summed_log_odds_score_subsets_as_refitting_does(classifier, resampling, metric):
    search = make("selector", "genetic", classifier=classifier, resampling=resampling, metric=metric)
    scorer = search.scorer(mixed_table())
    subsets = np.random.default_rng(0).random((6, 6)) < 0.6
    cut = search.resampling.cut(True)
    refits = [Refitted(t.inside, t.outside, t.classifier, t.resampling, cut) for t in scorer.trials]
    assert scorer(subsets) == pytest.approx(np.mean([t.merits(subsets, metric) for t in refits], axis=0))


def test_many_aucs_at_once_equal_each_alone():
    random = np.random.default_rng(0)
    y, scores = random.integers(0, 2, 50), random.integers(0, 6, (20, 50)).astype(float)
    assert aucs(y, scores) == pytest.approx([auc(y, line) for line in scores])


@dataclass(frozen=True)
class Spy(Classifier):
    seen: list = field(default_factory=list, hash=False)

    def fit(self, train):
        self.seen.append(train)
        return Constant(0.0)


def test_inner_folds_keep_groups_whole_and_resample_only_their_training_rows():
    train = mixed_table().copies(np.arange(120).repeat(2))
    trials = make("selector", "forward", resampling="oversample").scorer(train).trials
    assert sorted(np.concatenate([trial.outside.x[:, 0] for trial in trials])) == sorted(train.x[:, 0])
    for trial in trials:
        assert trial.inside.y.mean() == 0.5
        assert not set(trial.inside.x[:, 0]) & set(trial.outside.x[:, 0])


def test_the_genetic_search_fits_no_subset_twice():
    spy = Spy()
    replace(make("selector", "genetic"), classifier=spy).select(mixed_table(noise=0))
    assert 5 < len(spy.seen) == len({table.digest for table in spy.seen}) <= 15 * 5


def test_the_genetic_search_reaches_the_best_of_all_subsets_and_never_falls_back():
    train, search = mixed_table(noise=6), make("selector", "genetic")
    every = (np.arange(1, 1024)[:, None] >> np.arange(10) & 1).astype(bool)
    history = search.select(train).details["history"]
    assert history == sorted(history)
    assert (len(history), history[-1]) == (40, search.scorer(train)(every).max())


def test_a_forest_scores_subsets_out_of_bag_unless_rows_are_resampled():
    train, forest = mixed_table(), make("classifier", "random_forest", trees=60)
    options = {"classifier": FOREST, "ranking": "chi2", "sizes": 2}
    expected = pytest.approx([6, auc(train.y, forest.out_of_bag(train))])
    assert select(train, "backward", **options).details["curve"][-1] == expected
    assert select(train, "backward", resampling="rose", **options).details["curve"][-1] != expected


def test_backward_keeps_the_best_head_of_its_ranking():
    train = mixed_table(noise=40)
    selection, ranking = select(train, "backward", ranking="relieff"), select(train, "relieff")
    size, _ = max(selection.details["curve"], key=lambda point: point[1])
    assert [size for size, _ in selection.details["curve"]] == [1, 2, 3, 4, 5, 8, 12, 19, 29, 44]
    assert selection.columns.tolist() == sorted(np.argsort(-ranking.scores)[:size])


@pytest.mark.parametrize("width", [1, 2, 9, 10, 11, 13, 5000])
def test_sizes_are_distinct_and_span_the_table(width):
    sizes = geometric_sizes(1, width, 10)
    assert (sizes[0], sizes[-1], len(set(sizes))) == (width, 1, min(width, 10))


@pytest.mark.parametrize("resampling", ["class_weight", {"metacost": {"ratio": 200}}])
@pytest.mark.parametrize("name", ["rfe", "forward"])
def test_searches_take_a_tuned_classifier_under_any_treatment(name, resampling):
    tuned = {"logistic": {"tune": {"c": [0.1, 1]}, "calibrate": "platt"}}
    train = mixed_table(noise=0).columns(np.array([0, 3]))
    assert 0 in select(train, name, classifier=tuned, resampling=resampling).columns


@pytest.mark.parametrize("name", ["forward", "backward", "backward_p", "lvq"])
def test_a_table_too_wide_is_refused_with_the_remedy(name):
    with pytest.raises(Skip, match=r"at most.*chain"):
        select(mixed_table(rows=40, noise=1000), name)


def test_a_ranking_that_scores_no_columns_is_refused():
    with pytest.raises(Skip, match="scores every column"):
        select(mixed_table(), "backward", ranking="pca")


def test_same_outside_a_study_asks_for_a_classifier():
    with pytest.raises(ConfigError, match="name a classifier"):
        select(mixed_table(), "forward", classifier="same")

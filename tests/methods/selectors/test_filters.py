from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortbench.methods import stages
from cohortbench.methods.selectors import relieff
from cohortbench.methods.sharing import Memo, logging_fits, sharing
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from tests.support import make, mixed_table, reference_json, reference_table

FILTERS = {
    "chi2": "chi_squared",
    "info_gain": "info_gain",
    "symmetrical_uncertainty": "symmetrical_uncertainty",
    "relieff": "relieff",
}


def select(train, name, **options):
    return stages.select(train, make("selector", name, **options))


def numeric_table(x, y):
    x = np.asarray(x, dtype=float).reshape(len(y), -1)
    return Table(x, Outcome(y), np.zeros(x.shape[1], dtype=int), np.zeros(x.shape[1], dtype=bool))


@pytest.mark.parametrize("cohort", ["thoracic", "cleveland", "hepatitis"])
@pytest.mark.parametrize("name", FILTERS)
def test_scores_equal_wekas(cohort, name):
    expected = reference_json("weka/rankers.json", cohort)[cohort][FILTERS[name]]
    names, train = reference_table(cohort)
    assert select(train, name).scores == pytest.approx([expected["scores"][n] for n in names], abs=1e-9)


@pytest.mark.parametrize("name", FILTERS)
def test_scores_equal_wekas_with_tied_distances_and_many_blanks(name):
    for table in reference_json("weka/rankers_simulated.json")["tables"]:
        levels = np.array(table["levels"])
        train = Table(np.array(table["x"], dtype=float), Outcome(table["y"]), levels, levels < 0)
        assert select(train, name).scores == pytest.approx(table["scores"][name], abs=1e-9)


def test_a_column_that_gives_the_outcome_away_scores_the_maximum():
    train = numeric_table(np.column_stack([np.arange(40), np.arange(40) % 2]), np.arange(40) >= 20)
    assert select(train, "info_gain").scores == pytest.approx([1, 0])
    assert select(train, "symmetrical_uncertainty").scores == pytest.approx([1, 0])
    assert select(train, "chi2").scores == pytest.approx([40, 0])


@given(st.integers(0, 1000))
def test_discretised_scores_depend_only_on_the_order_of_values(seed):
    train = mixed_table(blanks=0.1, seed=seed)
    stretched = replace(train, x=np.where(train.nominal, train.x, np.exp(train.x)))
    shuffled = stretched.rows(np.random.default_rng(seed).permutation(len(train)))
    assert select(shuffled, "info_gain").scores == pytest.approx(select(train, "info_gain").scores)


def test_the_counts_variant_equals_scikit_learns_chi2():
    from sklearn.feature_selection import chi2

    train = mixed_table()
    train = replace(train, x=np.abs(train.x))
    expected = chi2(train.x, train.y)[0]
    expected[1] = chi2(train.x[:, [1]] == np.arange(3), train.y)[0].sum()
    assert select(train, "chi2", variant="counts").scores == pytest.approx(expected, rel=1e-12)


def test_the_counts_variant_says_that_it_shifted_negative_values():
    with logging_fits() as fit_log:
        scores = select(mixed_table(blanks=0.1), "chi2", variant="counts").scores
    assert (scores >= 0).all()
    assert any("shifted" in each for each in fit_log.notes)


@pytest.mark.parametrize(
    ("options", "kept"),
    [({}, 23), ({"k": 4}, 4), ({"k": 99}, 45), ({"fraction": 0.7}, 32), ({"fraction": 0.001}, 1)],
)
def test_rankers_keep_the_best_columns_in_the_number_asked(options, kept):
    selection = select(mixed_table(noise=41), "relieff", **options)
    assert selection.columns.tolist() == sorted(np.argsort(-selection.scores)[:kept])


def test_one_ranking_serves_every_k(monkeypatch):
    calls, rank = [], relieff.ReliefF.rank
    monkeypatch.setattr(relieff.ReliefF, "rank", lambda *given: calls.append(1) or rank(*given))
    with sharing(Memo(1 << 24)):
        sizes = [len(select(mixed_table(), "relieff", k=k).columns) for k in (1, 2, 3)]
    assert (sizes, len(calls)) == ([1, 2, 3], 1)


def test_relieff_sees_an_interaction_that_single_columns_hide():
    x = np.random.default_rng(0).normal(size=(300, 8))
    assert select(numeric_table(x, x[:, 2] * x[:, 5] > 0), "relieff", k=2).columns.tolist() == [2, 5]


def test_relieff_says_when_it_samples_rows():
    train = mixed_table(rows=600)
    with logging_fits() as fit_log:
        sampled = select(train, "relieff", samples=300).scores
    assert any("random 300" in each for each in fit_log.notes)
    assert sampled == pytest.approx(select(train, "relieff").scores, abs=0.02)


@pytest.mark.parametrize("noise", [4, 300])
@pytest.mark.parametrize("options", [{"k": 3}, {"variance": 0.8}])
def test_components_equal_scikit_learns_on_new_rows(noise, options):
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def indicators(x):
        return np.column_stack([x[:, 0], x[:, [1]] == np.arange(3), x[:, 2:]])

    train, test = mixed_table(noise=noise), mixed_table(noise=noise, seed=1)
    pca = PCA(*options.values(), svd_solver="full")
    expected = make_pipeline(StandardScaler(), pca).fit(indicators(train.x)).transform(indicators(test.x))
    selection = select(train, "pca", **options)
    assert selection.apply(test.x) == pytest.approx(expected, abs=1e-8)
    assert selection.details["variance"] == pytest.approx(pca.explained_variance_ratio_)


def test_components_without_variance_are_left_out():
    train = mixed_table(noise=0)
    assert select(train, "pca", k=50).apply(train.x).shape[1] == 5

"""A cell's scores: right, free of leaks, and the same whatever is shared."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from cohortbench.engine.pipeline import Pipeline, SplitCohort, fit_model, preprocess
from cohortbench.methods.classifiers.gaussian_nb import GaussianNB
from cohortbench.outcomes import Outcome
from tests.runs import study_results, write_cohort

OWN = {"own": {"path": "own.csv", "outcome": "died"}}
QUICK = {"folds": 3, "repeats": 1, "nested": False}


def comparison(folder, dataset="own", settings=None, **study):
    datasets = {"own": OWN["own"] | (settings or {})} if dataset == "own" else {}
    [only] = study_results(folder, datasets, datasets=[dataset], **({"validation": QUICK} | study))[
        1
    ].comparisons
    return only


def mixed_frame(rows=150, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(1), columns=["a", "b", "c"])
    frame["ward"] = random.choice(["east", "north", "west"], rows)
    frame["smoker"] = random.integers(0, 2, rows)
    died = random.random(rows) < 1 / (1 + np.exp(1 - 2 * frame.a - (frame.ward == "east")))
    return frame.mask(random.random(frame.shape) < 0.05).assign(died=died.astype(int))


def test_logistic_regression_scores_as_scikit_learn_does_on_the_same_folds(tmp_path):
    frame = mixed_frame()
    frame.to_csv(tmp_path / "own.csv", index=False)
    [cell] = comparison(tmp_path, impute="median", validation={"folds": 5, "repeats": 2, "seed": 3}).cells
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), ["a", "b", "c"]),
        (
            make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="if_binary")),
            ["ward", "smoker"],
        ),
        sparse_threshold=0,
    )
    scoring = {
        "auc": "roc_auc",
        "accuracy": "accuracy",
        "log_loss": "neg_log_loss",
        "brier": "neg_brier_score",
    }
    expected = cross_validate(
        make_pipeline(columns, StandardScaler(), LogisticRegression(tol=1e-10, solver="newton-cholesky")),
        frame.drop(columns="died"),
        frame.died,
        cv=RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=3),
        scoring=scoring,
    )
    for name in scoring:
        assert [fold.metrics[name] for fold in cell.record.folds] == pytest.approx(
            abs(expected[f"test_{name}"]), abs=1e-6
        )
    assert cell.record.metrics["auc"] == pytest.approx(expected["test_auc"].mean())


GRID = {
    "selectors": ["none", {"chi2": {"k": [3, 19]}}, {"pca": {"k": 3}}],
    "classifiers": ["logistic", {"random_forest": {"trees": 10}}, {"svm_rbf": {"calibrate": "platt"}}],
    "resampling": [
        "none",
        "rose",
        "smote",
        "class_weight",
        {"metacost": {"ratio": [3, 200], "bags": 3}},
        "threshold",
    ],
}


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return comparison(tmp_path_factory.mktemp("grid"), "hepatitis", **GRID)


def fitted_alone(split_cohort, training, cell):
    """A function that scores rows in the cohort's columns."""
    pipeline = Pipeline.of(cell.choices, cell.protocol)
    preprocessed = preprocess(split_cohort, training, pipeline)
    model = fit_model(preprocessed, pipeline.learner)
    return lambda x: model.score(x[:, preprocessed.needed])


def test_each_cell_equals_its_pipeline_fitted_alone(grid):
    split_cohort = SplitCohort(grid.cohort, grid.part.protocol)
    assert len(grid.scored) == 84
    for each in grid.cells:
        for split, stored in zip(grid.splits.outer, each.predictions().by_split, strict=True):
            alone = fitted_alone(split_cohort, split_cohort.splits.trainings[split.training], each.cell)
            assert alone(grid.cohort.x[split.test]).tolist() == stored.tolist(), each.cell.label


def test_changing_the_test_rows_changes_nothing_that_is_fitted(grid):
    split = grid.splits.outer[0]
    training, cohort = grid.splits.trainings[split.training], grid.cohort
    x, y = cohort.x.copy(), cohort.y.copy()
    numeric = np.array([column.kind == "numeric" for column in cohort.columns])
    x[split.test], y[split.test] = np.where(numeric, 1e6, 2), 1 - y[split.test]
    wider = tuple(replace(c, levels=(*c.levels, "new")) if c.levels else c for c in cohort.columns)
    settings = [
        SplitCohort(c, grid.part.protocol)
        for c in (cohort, replace(cohort, x=x, outcome=Outcome(y), columns=wider))
    ]
    for each in grid.cells:
        before, after = (fitted_alone(split_cohort, training, each.cell) for split_cohort in settings)
        assert before(cohort.x).tolist() == after(cohort.x).tolist(), each.cell.label


def test_selection_and_oversampling_find_nothing_in_noise(tmp_path):
    aucs = []
    for seed in range(12):
        write_cohort(tmp_path / "own.csv", rows=100, columns=150, signal=0, seed=seed)
        selectors = [{"relieff": {"k": 5}}]
        cells = comparison(
            tmp_path, selectors=selectors, classifiers=["knn"], resampling=["oversample", "smote"]
        )
        aucs.append([each.record.metrics["auc"] for each in cells.cells])
    assert np.mean(aucs, axis=0) == pytest.approx([0.5, 0.5], abs=0.05)


def test_column_order_names_and_the_outcomes_spelling_change_no_score(tmp_path):
    frame = mixed_frame()
    grid = {
        "selectors": ["none", {"info_gain": {"k": 3}}, {"pca": {"k": 2}}],
        "classifiers": ["logistic", "knn", "c45", "xgboost", {"random_forest": {"trees": 10}}],
    }

    def scores(table, **settings):
        table.to_csv(tmp_path / "own.csv", index=False)
        return [
            each.predictions().scores.tolist()
            for each in comparison(tmp_path, settings=settings, **grid).cells
        ]

    expected = scores(frame)
    for seed, (event, other) in enumerate([("alive", "dead"), ("2", "1")]):
        shuffled = frame.assign(died=np.where(frame.died, event, other)).sample(
            frac=1, axis=1, random_state=seed
        )
        renamed = shuffled.rename(columns={"a": "z [mmHg]", "b": "age<65", "ward": "créatinine"})
        assert scores(renamed, positive=event) == expected


def test_stages_are_computed_once_for_the_cells_that_share_them(tmp_path, monkeypatch):
    write_cohort(tmp_path / "own.csv")
    calls, fit = tmp_path / "calls", GaussianNB.fit

    def counted(self, train):
        with calls.open("a") as log:
            log.write(".")
        return fit(self, train)

    monkeypatch.setattr(GaussianNB, "fit", counted)
    ratios = {"ratio": [1e7, 1e8, 1e9]}  # all relabel every row, which needs no fit
    resampling = ["none", {"threshold": ratios}, {"metacost": ratios}]
    comparison(
        tmp_path, selectors=["none", {"chi2": {"k": 6}}], classifiers=["gaussian_nb"], resampling=resampling
    )
    assert len(calls.read_text()) == 3 * (1 + 10)


def test_awkward_columns_keep_their_names_and_always_keep_holds(tmp_path):
    frame = mixed_frame().assign(
        rare=lambda f: np.where(f.index == 0, 7.5, np.where(f.index == 1, 2.0, np.nan))
    )
    frame.loc[2, "ward"] = "only once"
    frame.to_csv(tmp_path / "own.csv", index=False)
    selectors = [{"info_gain": {"k": [1, 99]}}, {"pca": {"k": 2}}]
    one, every, components = comparison(tmp_path, settings={"always_keep": ["c"]}, selectors=selectors).cells
    assert [fold.features for fold in one.record.folds] == [["a", "c"]] * 3
    assert [fold.features for fold in every.record.folds] == ["all"] * 3
    assert [(fold.features, fold.feature_count) for fold in components.record.folds] == [(["c"], 3)] * 3


def test_a_margin_is_never_passed_off_as_a_probability(tmp_path):
    write_cohort(tmp_path / "own.csv")
    plain, moved = comparison(tmp_path, classifiers=["svm_linear"], resampling=["none", "threshold"]).cells
    assert plain.record.metrics["brier"] is plain.record.metrics["log_loss"] is None
    assert "margins" in plain.record.undefined["brier"]
    assert (moved.record.status, moved.record.metrics) == ("skipped", {})
    assert "calibrate" in moved.record.reason


def test_a_search_is_not_repeated_for_an_added_classifier(tmp_path):
    write_cohort(tmp_path / "own.csv")
    selectors = [{"genetic": {"population": 6, "generations": 2}}]
    [first] = comparison(tmp_path, selectors=selectors).cells
    stored = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/work/selections/*/*")}
    [second] = comparison(tmp_path, selectors=selectors, classifiers=["knn"]).cells
    assert len(stored) == 3
    assert {path: path.stat().st_mtime_ns for path in stored} == stored
    assert second.record.selection == first.record.selection
    assert [fold.features for fold in second.record.folds] == [fold.features for fold in first.record.folds]

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.model_selection import GridSearchCV

import cohortbench
from cohortbench.errors import UserError
from tests.methods.tiny import every
from tests.support import mixed_table


@every("resampling")
@pytest.mark.filterwarnings("ignore:threshold changes no row")
def test_every_resampler_returns_the_form_and_the_levels_that_it_was_given(name, patients):
    x, y = patients[0], patients[1].map({0: "no", 1: "yes"}).astype("category")
    before = x.copy()
    rows, labels = cohortbench.resampler(name).fit_resample(x, y)
    fractions = (
        {"age<65": np.dtype(float), "stents": pd.Float64Dtype()}
        if name in ("rose", "smote", "adasyn", "borderline_smote", "smote_enn")
        else {}
    )
    assert rows.dtypes.to_dict() == x.dtypes.to_dict() | fractions and list(rows) == list(x)
    assert (labels.name, labels.dtype) == (y.name, y.dtype) and labels.index.equals(rows.index)
    for column in ("site", "smoker", "killip", "ward", "diabetic", "sex"):
        assert set(rows[column].dropna()) <= set(x[column].dropna())
    table = mixed_table()
    arrays = cohortbench.resampler(name).fit_resample(table.x, table.y)
    assert x.equals(before) and not np.shares_memory(arrays[0], table.x) and len(arrays[0]) == len(arrays[1])


@pytest.mark.parametrize("name", ["none", "oversample", "undersample", "class_weight"])
def test_copied_rows_keep_their_blanks_and_can_be_traced(name, patients):
    x, y = patients
    sampler = cohortbench.resampler(name)
    rows, labels = sampler.fit_resample(x, y)
    pd.testing.assert_frame_equal(rows, x.iloc[sampler.sample_indices_].reset_index(drop=True))
    assert np.array_equal(labels, y.iloc[sampler.sample_indices_])
    assert name == "none" or labels.mean() == 0.5


@pytest.mark.parametrize("ratio", [3, 2.5, 0.25])
def test_class_weight_reaches_the_next_step_of_a_pipeline_as_repeated_rows(ratio, patients):
    x, y = patients
    pipeline = make_pipeline(
        cohortbench.resampler("class_weight", ratio=ratio), cohortbench.classifier("majority")
    )
    expected = np.average(y, weights=np.where(y, ratio, 1))
    assert pipeline.fit(x, y).predict_proba(x)[0, 1] == pytest.approx(expected, abs=0.002)


def test_class_weight_refuses_to_fill_the_memory_with_copies(patients):
    with pytest.raises(UserError, match="past the limit"):
        cohortbench.resampler("class_weight", ratio=1e8).fit_resample(*patients)


def test_threshold_says_that_a_pipeline_will_not_apply_it(patients):
    sampler = cohortbench.resampler("threshold", ratio=4)
    with pytest.warns(UserWarning, match=r"cut-off of 0.2.*resampling="):
        rows, labels = sampler.fit_resample(*patients)
    assert sampler.cut_ == 0.2 and np.array_equal(labels, patients[1]) and len(rows) == 150


def test_metacost_as_a_step_equals_metacost_as_an_option(patients):
    x, y = patients
    model = cohortbench.classifier("naive_bayes")
    step = make_pipeline(cohortbench.resampler("metacost", ratio=3, classifier=model), model).fit(x, y)
    option = cohortbench.classifier("naive_bayes", resampling={"metacost": {"ratio": 3}}).fit(x, y)
    assert np.array_equal(step.predict_proba(x), option.predict_proba(x))


def test_a_pipeline_whose_selector_keeps_no_column_predicts_the_prevalence(patients):
    x, y = patients
    nothing = cohortbench.selector("backward_p", alpha=1e-100)
    pipeline = make_pipeline(nothing, cohortbench.resampler("smote"), cohortbench.classifier("logistic"))
    with pytest.warns(UserWarning, match="No column was kept"):
        assert pipeline.fit(x, y).predict_proba(x)[:, 1] == pytest.approx(y.mean())


def test_all_three_work_in_a_grid_search_over_an_imbalanced_learn_pipeline(patients):
    steps = (
        cohortbench.selector("relieff", k=4),
        cohortbench.resampler("smote"),
        cohortbench.classifier("knn"),
    )
    grid = {"cohortresampler__name": ["smote", "rose"], "cohortclassifier__k": [1, 15]}
    search = GridSearchCV(make_pipeline(*steps), grid, scoring="roc_auc", cv=3, error_score="raise").fit(
        *patients
    )
    assert search.best_params_["cohortclassifier__k"] == 15 and search.best_score_ > 0.75

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import check_estimator

import cohortbench
from cohortbench.errors import UserError
from cohortbench.methods import stages
from cohortbench.methods.build import build_learner
from cohortbench.specs import REGISTRY
from cohortbench.specs.choices import choose
from tests.methods.tiny import every, small_options
from tests.support import mixed_table, reference_frame, weka_out_of_fold

FACTORIES = {
    "selector": cohortbench.selector,
    "classifier": cohortbench.classifier,
    "resampling": cohortbench.resampler,
}


def risks(estimator, x, y, **arguments):
    return estimator.fit(x, y, **arguments).predict_proba(x)[:, 1]


def test_importing_the_package_loads_no_numerical_library():
    code = "import sys, cohortbench; print({'numpy', 'pandas', 'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("axis", "name"), [("classifier", "logistic"), ("selector", "chi2"), ("selector", "pca")]
)
def test_scikit_learns_own_checks_pass(axis, name):
    by_design = {
        "check_do_not_raise_errors_in_init_or_set_params": "it sets a parameter named after **options",
        "check_sample_weight_equivalence_on_dense_data": "scaling ignores weights, as in a Pipeline",
    }
    results = check_estimator(FACTORIES[axis](name), expected_failed_checks=by_design)
    assert sum(each["status"] == "passed" for each in results) > 40


@every(*FACTORIES)
def test_every_option_is_a_parameter_that_survives_cloning(axis, name):
    estimator, options = FACTORIES[axis](name), REGISTRY[axis][name].options
    assert not [key for key in estimator.get_params() if hasattr(type(estimator), key)]
    assert estimator.get_params().items() >= {key: each.default for key, each in options.items()}.items()
    estimator.set_params(**small_options(axis, name), random_state=3)
    for twin in (clone(estimator), type(estimator)(**estimator.get_params(deep=False))):
        assert twin.get_params() == estimator.get_params() and twin.checked()._choice() == estimator._choice()


@every("classifier", outcome="binary")
def test_every_classifier_takes_a_mixed_frame_and_pickles(name, patients):
    x, y = patients
    before, estimator = x.copy(), cohortbench.classifier(name, **small_options("classifier", name))
    gives_risks = "probabilities" in REGISTRY["classifier"][name].abilities
    assert hasattr(estimator, "predict_proba") == gives_risks != hasattr(estimator, "decision_function")
    loaded = pickle.loads(pickle.dumps(estimator.fit(x, y)))
    scores = loaded.predict_proba(x)[:, 1] if gives_risks else loaded.decision_function(x)
    assert np.array_equal(estimator.predict(x), scores > 0.5 * gives_risks) and x.equals(before)
    assert is_classifier(estimator) and list(estimator.feature_names_in_) == list(x)


@pytest.mark.parametrize(
    ("name", "column"), [("naive_bayes", "NaiveBayes"), ("c45", "J48"), ("svm_linear", "SMO")]
)
def test_bare_classifiers_equal_weka_on_a_frame_with_blanks(name, column):
    x = reference_frame("hepatitis")
    y, weka = x.pop("event").astype(int), pd.DataFrame(weka_out_of_fold("hepatitis"))
    for fold in range(10):
        test = weka.fold == fold
        fitted = cohortbench.classifier(name).fit(x[~test], y[~test])
        found = fitted.predict(x[test]) if column == "SMO" else fitted.predict_proba(x[test])[:, 1]
        assert found == pytest.approx(weka[column][test].to_numpy(), abs=1e-6)


def test_it_runs_the_workflows_code_with_tuning_resampling_calibration_and_groups():
    table = replace(mixed_table(blanks=0.1), seed=5, groups=np.arange(120) // 2)
    x = pd.DataFrame(table.x)
    for at, count in ((1, 3), (2, 2), (3, 4)):
        x[at] = pd.Categorical(x[at], np.arange(count, dtype=float), ordered=at == 3)
    options = {"tune": {"c": [1e-3, 1.0]}, "calibrate": "platt"}
    estimator = cohortbench.classifier("logistic", **options, resampling="smote", seed=5, impute="median")
    found = risks(estimator, x, table.y, groups=[f"p{each}" for each in table.groups])
    learner = build_learner(choose("classifier", {"logistic": options}), choose("resampling", "smote"))
    filled = stages.impute(table)[1]
    assert np.array_equal(found, learner.fit(filled).score(filled.x))
    assert estimator.best_params_ == {"c": learner.chosen(filled).c}


def test_a_grid_search_reaches_options_at_every_depth(patients):
    pipeline = Pipeline(
        [
            ("select", cohortbench.selector("info_gain")),
            ("model", cohortbench.classifier("logistic", resampling="threshold")),
        ]
    )
    grid = {
        "select__k": np.array([1, 3]),
        "model__resampling__ratio": [1, 1000],
        "model__name": ["majority", "logistic"],
    }
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*patients)
    assert search.best_params_ == {"select__k": 3, "model__resampling__ratio": 1, "model__name": "logistic"}
    assert "resampling=" in repr(search.best_estimator_) and "info_gain" in estimator_html_repr(pipeline)
    assert cross_val_score(cohortbench.classifier("svm_linear"), *patients, scoring="roc_auc").mean() > 0.75


def test_an_option_that_the_user_fixed_is_not_tuned_even_at_its_default(patients):
    assert set(clone(cohortbench.classifier("svm_rbf", tune=True)).fit(*patients).best_params_) == {
        "c",
        "gamma",
    }
    assert set(clone(cohortbench.classifier("svm_rbf", tune=True, c=1.0)).fit(*patients).best_params_) == {
        "gamma"
    }


def test_a_method_among_the_options_may_be_a_name_an_entry_or_an_estimator(patients):
    entry = cohortbench.classifier("adaboost", classifier={"c45": {"min_leaf": 9}})
    nested = cohortbench.classifier("adaboost", classifier=cohortbench.classifier("c45", min_leaf=9))
    named = cohortbench.classifier("adaboost", classifier="c45").set_params(classifier__min_leaf=9)
    assert len({risks(each, *patients).tobytes() for each in (entry, nested, named)}) == 1


def test_the_seed_decides_the_draws(patients):
    found = [
        risks(cohortbench.classifier("logistic", resampling="rose", random_state=seed), *patients)
        for seed in (1, 1, 2)
    ]
    assert np.array_equal(found[0], found[1]) and not np.array_equal(found[0], found[2])


@pytest.mark.parametrize("name", ["xgboost", {"adaboost": {"classifier": "xgboost"}}])
def test_blanks_that_give_the_outcome_away_are_hidden_unless_asked_for(name):
    [(name, options)] = ({name: {}} if isinstance(name, str) else name).items()
    y = np.arange(100) % 2
    x = pd.DataFrame({"test": np.where(y == 1, np.nan, 1.0)})
    assert cohortbench.classifier(name, **options).fit(x, y).score(x, y) == 0.5
    assert cohortbench.classifier(name, **options, impute="none").fit(x, y).score(x, y) == 1


def test_impute_overrides_a_classifiers_own_way_with_blanks(patients):
    x, y = patients[0][["BP [mmHg]", "age<65"]], patients[1]
    expected = risks(cohortbench.classifier("naive_bayes"), x.fillna(x.mean()), y)
    assert risks(cohortbench.classifier("naive_bayes", impute="mean"), x, y) == pytest.approx(expected)


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (-1, 1), (1, 2), ("Cardiac", "Other")])
def test_labels_may_be_any_two_values(labels, patients):
    x, y = patients
    written = y.map(dict(enumerate(labels)))
    for each in (written, written.astype("category"), written.convert_dtypes(), written.tolist()):
        fitted = cohortbench.classifier("logistic").fit(x, each)
        assert fitted.classes_.tolist() == list(labels) and fitted.score(x, written) > 0.75


@pytest.mark.parametrize("name", ["logistic", "svm_linear"])
def test_costs_fall_on_the_label_that_positive_names_and_none_is_guessed(name, patients):
    x, y = patients
    written = y.map({1: "Cardiac", 0: "NonCardiac"})
    estimator = cohortbench.classifier(name, resampling={"class_weight": {"ratio": 5}})
    with pytest.raises(UserError, match="positive='Cardiac'"):
        estimator.fit(x, written)
    plain, named = clone(estimator).fit(x, y), estimator.set_params(positive="Cardiac").fit(x, written)
    assert np.array_equal(named.predict(x) == "Cardiac", plain.predict(x))
    if name == "logistic":
        assert np.array_equal(named.predict_proba(x), plain.predict_proba(x)[:, ::-1])
    else:
        assert np.array_equal(named.decision_function(x), -plain.decision_function(x))


def test_weights_count_and_a_zero_weight_leaves_the_row_out(patients):
    x, y = patients
    weights = np.where(np.arange(150) < 100, 1 + y, 0)
    found = cohortbench.classifier("majority").fit(x, y, sample_weight=weights).predict_proba(x)[0, 1]
    assert found == pytest.approx(np.average(y, weights=weights))
    with pytest.raises(ValueError, match="takes no row weights"):
        cohortbench.classifier("knn").fit(x, y, sample_weight=weights)


def test_notes_become_warnings(patients):
    with pytest.warns(UserWarning, match="always predicts the event") as caught:
        fitted = cohortbench.classifier("majority", resampling={"metacost": {"ratio": 200}}).fit(*patients)
    assert fitted.notes_ == [str(caught[0].message)] and caught[0].filename == __file__


def test_a_fit_that_fails_leaves_no_earlier_model_behind(patients):
    estimator = cohortbench.classifier("svm_linear").fit(*patients).set_params(resampling="threshold")
    with pytest.raises(ValueError, match="calibrate"):
        estimator.fit(*patients)
    with pytest.raises(NotFittedError):
        estimator.predict(patients[0])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cohortbench.classifier("logistc"), "Did you mean 'logistic'"),
        (lambda: cohortbench.selector("chi", k=3), "Did you mean 'chi2'"),
        (lambda: cohortbench.resampler("SMOTE"), "Did you mean 'smote'"),
        (lambda: cohortbench.classifier("random_forest", tree=3), "Did you mean 'trees'"),
        (lambda: cohortbench.classifier("random_forest").set_params(tree=3), "Did you mean 'trees'"),
        (lambda: cohortbench.classifier("knn", resample="rose"), "Did you mean 'resampling'"),
        (lambda: cohortbench.classifier("knn", resampling="roses"), "Did you mean 'rose'"),
        (lambda: cohortbench.classifier("knn", impute="medain"), "impute: .*Did you mean 'median'"),
        (lambda: cohortbench.classifier("knn", k=0), "knn.k: Expected a whole number"),
        (lambda: cohortbench.classifier("knn", k=[1, 3]), "one value per option"),
        (lambda: cohortbench.classifier("knn").set_params(k__x=1), "not set to a method"),
        (
            lambda: cohortbench.classifier("knn", resampling=cohortbench.resampler("rose", seed=1)),
            "no effect",
        ),
    ],
)
def test_a_mistake_is_named_at_once(mistake, message):
    with pytest.raises(UserError, match=message):
        mistake()

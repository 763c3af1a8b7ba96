from dataclasses import dataclass, replace

import numpy as np
import pytest
from imblearn import FunctionSampler
from imblearn.pipeline import Pipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler

from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Model, Skip
from cohortbench.methods.build import build_learner
from cohortbench.methods.calibration import calibration
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.learner import Learner, held_out_scores
from cohortbench.methods.sharing import logging_fits
from cohortbench.metrics.ranking import auc
from cohortbench.specs.choices import choose
from tests.support import make, mixed_table


def numbers(seed=0, noise=12):
    table = mixed_table(100, noise, seed=seed)
    return replace(table, levels=np.zeros(table.width, dtype=np.int64))


def peer(*steps):
    return Pipeline([*steps, ("scale", StandardScaler()), ("model", LogisticRegression(tol=1e-10))])


@pytest.mark.parametrize("seed", range(3))
def test_tuning_picks_what_a_grid_search_picks_on_the_same_folds(seed):
    table, grid = numbers(seed), [0.001, 0.1, 10]
    search = GridSearchCV(peer(), {"model__C": grid}, scoring="roc_auc", cv=inner_folds(table, 5))
    search.fit(table.x, table.y)
    tuned = make("classifier", "logistic", tune={"c": grid})
    assert tuned.chosen(table).c == search.best_params_["model__C"]
    assert tuned.fit(table).score(table.x) == pytest.approx(search.predict_proba(table.x)[:, 1], abs=1e-5)


@pytest.mark.parametrize(("ours", "theirs"), [("platt", "sigmoid"), ("isotonic", "isotonic")])
def test_calibration_equals_scikit_learn_on_the_same_folds(ours, theirs):
    table, new = numbers(), numbers(1).x
    calibrator = CalibratedClassifierCV(peer(), method=theirs, cv=inner_folds(table, 5), ensemble=False)
    expected = calibrator.fit(table.x, table.y).predict_proba(new)[:, 1]
    found = make("classifier", "logistic", calibrate=ours).fit(table).score(new)
    # Between two steps we interpolate on the risk, and scikit-learn on the log odds.
    assert found == pytest.approx(expected, abs=1e-4 if ours == "platt" else 0.01)


def test_calibration_after_resampling_equals_an_imbalanced_learn_pipeline():
    table = numbers()

    def triple_events(x, y):
        return np.repeat(x, 1 + 2 * y, axis=0), np.repeat(y, 1 + 2 * y)

    class Tripling(type(make("resampling", "oversample"))):
        def resample(self, train):
            return train.copies(np.repeat(np.arange(len(train)), 1 + 2 * train.y))

    pipeline = peer(("sample", FunctionSampler(func=triple_events)))
    calibrator = CalibratedClassifierCV(pipeline, cv=inner_folds(table, 5), ensemble=False).fit(
        table.x, table.y
    )
    ours = Learner((make("classifier", "logistic"),), Tripling(1.0), "platt").fit(table)
    assert ours.score(table.x) == pytest.approx(calibrator.predict_proba(table.x)[:, 1], abs=1e-4)


@pytest.mark.parametrize("resampling", ["rose", "smote", "oversample", "undersample", "class_weight"])
def test_calibration_restores_the_prevalence_that_resampling_changed(resampling):
    table = mixed_table(600)
    table = table.rows(np.flatnonzero((table.y == 0) | (np.arange(600) % 5 == 0)))
    risks = []
    for how in ("none", "platt"):
        method = build_learner(
            choose("classifier", {"logistic": {"calibrate": how}}), choose("resampling", resampling)
        )
        # One sample moves the final model's level, so the level is right on average over samples.
        risks.append(np.mean([method.fit(replace(table, seed=seed)).score(table.x) for seed in range(10)]))
    assert risks[0] > 1.8 * table.prevalence and risks[1] == pytest.approx(table.prevalence, abs=0.02)


@pytest.mark.parametrize("resampling", ["none", "rose", "smote", "oversample", "undersample"])
def test_inner_folds_score_only_real_rows_of_patients_that_the_model_never_saw(resampling):
    # The ordinal column, which resampling copies, is made the patient's number.
    table, scored = mixed_table(90), []
    table.x[:, 3] = patients = np.arange(90) // 3
    table = replace(table, groups=patients)

    @dataclass(frozen=True, eq=False)
    class Memory(Model):
        seen: frozenset

        def score(self, x):
            assert self.seen.isdisjoint(x[:, 3])
            scored.extend(map(tuple, x))
            return x[:, 0]

    @dataclass(frozen=True)
    class Spy(Classifier):
        number: int

        def fit(self, train):
            assert resampling == "none" or abs(train.prevalence - 0.5) < 0.2
            return Memory(frozenset(train.x[:, 3]))

    Learner((Spy(1), Spy(2)), make("resampling", resampling), "platt").fit(table)
    assert sorted(scored) == sorted(list(map(tuple, table.x)) * 3)


@pytest.mark.parametrize("resampling", ["smote", "oversample", "rose"])
def test_held_out_scores_on_noise_stay_at_chance_where_resampling_first_would_not(resampling):
    knn, resampling, unresampled = (
        make("classifier", "knn", k=1),
        make("resampling", resampling),
        make("resampling", "none"),
    )
    inside, before = [], []
    for seed in range(8):
        table = mixed_table(100, 10, seed=seed).relabelled(np.arange(100) < 15)
        inside.append(auc(table.y, held_out_scores(table, knn, resampling, 5)))
        leaky = replace(stages.resample(table, resampling, make("classifier", "logistic")), groups=None)
        before.append(auc(leaky.y, held_out_scores(leaky, knn, unresampled, 5)))
    assert np.mean(inside) == pytest.approx(0.5, abs=0.06) and np.mean(before) > 0.7


def test_few_events_mean_fewer_inner_folds_and_one_event_a_skip():
    method = make("classifier", "logistic", calibrate="platt")
    with logging_fits() as fit_log:
        method.fit(mixed_table(40).relabelled(np.arange(40) < 3))
    assert "fewer than 5 folds" in " ".join(fit_log.notes)
    with pytest.raises(Skip, match="at least 2 patients"):
        method.fit(mixed_table(40).relabelled(np.arange(40) < 1))


@pytest.mark.parametrize("how", ["platt", "isotonic"])
def test_calibration_never_reverses_a_model_and_survives_constant_scores(how):
    table = mixed_table()
    assert (np.diff(calibration(-table.x[:, 0], table, how, False).apply(np.arange(-3.0, 4))) >= 0).all()
    flat = np.full(len(table), 0.3)
    assert calibration(flat, table, how, True).apply(flat) == pytest.approx(table.prevalence, abs=0.01)


def test_calibration_turns_margins_into_risks():
    table, method = mixed_table(), make("classifier", "svm_linear", calibrate="platt")
    risks = method.fit(table).score(table.x)
    assert method.can("probabilities") and method.cut == 0.5 and 0 < risks.min() < risks.max() < 1

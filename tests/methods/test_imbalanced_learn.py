"""The methods that run in imbalanced-learn give that library's answers, and real patients' levels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.combine import SMOTEENN
from imblearn.ensemble import BalancedRandomForestClassifier, EasyEnsembleClassifier
from imblearn.over_sampling import ADASYN, BorderlineSMOTE
from imblearn.under_sampling import TomekLinks
from sklearn.ensemble import AdaBoostClassifier

import cohortbench
from cohortbench.analysis.predicted import predicted
from cohortbench.methods import stages
from cohortbench.methods.encoding import encode
from cohortbench.methods.sharing import logging_fits
from cohortbench.models.packing import pack, unpack
from cohortbench.outcomes import FollowUp
from tests.analysis.studies import cell, cohort, judged
from tests.support import make, mixed_table

SAMPLERS = {
    "adasyn": ADASYN,
    "borderline_smote": BorderlineSMOTE,
    "smote_enn": SMOTEENN,
    "tomek": lambda random_state: TomekLinks(),
}


def rare_table(rows=200, seed=0):
    table = mixed_table(rows, seed=seed)
    return table.relabelled(table.y * (np.arange(rows) % 2))


def resampled(table, name):
    return stages.resample(table, make("resampling", name), make("classifier", "logistic"))


@pytest.mark.parametrize("name", SAMPLERS)
def test_on_numbers_a_sampler_gives_the_rows_of_the_library(name):
    table = rare_table().columns(np.array([0, 4, 5]))
    encoder, z = encode(table)
    rows, labels = SAMPLERS[name](random_state=table.seed_for(name)).fit_resample(z, table.y)
    sample = resampled(table, name)
    assert len(sample) != len(table)
    assert encoder.apply(sample.x) == pytest.approx(rows) and np.array_equal(sample.y, labels)


@pytest.mark.parametrize("name", SAMPLERS)
def test_no_level_is_invented(name):
    table = rare_table()
    sample = resampled(table, name)
    assert len(sample) != len(table)
    for column in (1, 2, 3):
        assert set(sample.x[:, column]) <= set(table.x[:, column])
    frame = pd.DataFrame({"age": table.x[:, 0], "bmi": table.x[:, 4], "sex": table.x[:, 2]})
    assert set(cohortbench.resampler(name).fit_resample(frame, table.y)[0]["sex"]) == {0, 1}


@pytest.mark.parametrize("name", SAMPLERS)
def test_the_copies_of_a_patient_are_not_each_others_neighbours(name):
    table = rare_table()
    twice = resampled(table.copies(np.repeat(np.arange(len(table)), 2)), name)
    assert np.array_equal(twice.x, np.repeat(resampled(table, name).x, 2, axis=0))


@pytest.mark.parametrize("name", ["adasyn", "borderline_smote"])
def test_outcomes_that_lie_apart_are_left_alone_with_a_note(name):
    table = rare_table().columns(np.array([0]))
    table.x[:, 0] += 100 * table.y
    with logging_fits() as log:
        assert resampled(table, name) is table
    assert "found no row to add" in "".join(log.notes)


def censored_table():
    """Every third patient is censored, and those with a positive last column weigh three times as much."""
    table = rare_table(600)
    lost = np.arange(600) % 3 == 0
    outcome = FollowUp.of(np.where(lost | (table.y == 1), 0.5, 2.0), table.y * ~lost)
    weights = ~lost * np.where(table.x[:, 5] > 0, 3.0, 1.0)
    return replace(table, outcome=outcome, weights=weights)


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sampler_honours_censoring_weights(name):
    table = censored_table()
    sample = resampled(table, name)
    assert not np.isin(sample.x[:, 0], table.x[~table.outcome.known, 0]).any()
    assert np.average(sample.x[:, 5] > 0, weights=sample.weights) == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize("name", ["balanced_forest", "easy_ensemble"])
def test_an_ensemble_honours_censoring_weights(name):
    table = censored_table()
    size = {"trees": 20} if name == "balanced_forest" else {"bags": 2, "rounds": 3}
    # Now the weights alone tie the event to the last column.
    tied = np.where((table.x[:, 5] > 0) == (table.y == 1), 6.0, 1.0) * table.outcome.known
    table = replace(table, weights=tied).columns(np.array([5]))
    model, x = stages.fit(table, make("classifier", name, **size)), np.linspace(0.1, 1.5, 50)[:, None]
    assert model.score(x).mean() > model.score(-x).mean() + 0.2


@pytest.mark.parametrize(
    ("name", "options", "theirs"),
    [
        ("balanced_forest", {"trees": 20}, BalancedRandomForestClassifier(20)),
        (
            "easy_ensemble",
            {"bags": 3, "rounds": 8},
            EasyEnsembleClassifier(3, AdaBoostClassifier(n_estimators=8)),
        ),
    ],
)
def test_a_saved_ensemble_gives_the_scores_of_the_library(name, options, theirs):
    table, test = rare_table(), rare_table(500, seed=1).x.round(1)
    table = replace(table, x=table.x.round(1))  # so that test values fall on thresholds
    encoder, z = encode(table)
    theirs.set_params(random_state=table.seed_for(name.replace("_", " "))).fit(z, table.y)
    model = unpack(*pack(stages.fit(table, make("classifier", name, **options))))
    assert model.score(test) == pytest.approx(theirs.predict_proba(encoder.apply(test))[:, 1], abs=1e-12)


def test_the_samplers_enter_the_fair_comparison(tmp_path):
    study = {"resampling": ["none", *SAMPLERS], "validation": {"folds": 3, "repeats": 1}}
    effects = judged(tmp_path, cohort(300, level=-2.5), **study)[1].resampling.effects
    assert {each.resampling for each in effects} == set(SAMPLERS)
    assert all(each.pairs == 1 and each.risks.costs for each in effects)


def test_the_risks_of_a_balanced_forest_are_moved_back_to_the_cohorts_prevalence(tmp_path):
    made = cohort(400, level=-2.5)
    study = {"classifiers": [{"balanced_forest": {"trees": 20}}], "validation": {"folds": 3, "repeats": 1}}
    comparison = judged(tmp_path, made, **study)[0]
    found = predicted(cell(comparison, "none + balanced_forest(trees=20) + none"), comparison.splits)
    assert found.scores.mean() > 2 * made.y.mean()
    assert found.risks.mean() == pytest.approx(made.y.mean(), abs=0.04)


def test_a_balanced_forest_is_compared_with_a_plain_one_and_is_no_easy_twin(tmp_path):
    forests = [{name: {"trees": 20}} for name in ("balanced_forest", "random_forest")]
    study = {
        "classifiers": forests,
        "resampling": ["none", "tomek"],
        "validation": {"folds": 3, "repeats": 1},
    }
    effects = judged(tmp_path, cohort(400, level=-2.5), **study)[1].resampling.effects
    assert {each.resampling: each.pairs for each in effects} == {"tomek": 2, "balanced_forest(trees=20)": 1}
    assert all(abs(each.risks.brier.difference.estimate) < 0.02 for each in effects)

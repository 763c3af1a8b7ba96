import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from cohortbench.methods import stages
from cohortbench.methods.base import Skip
from cohortbench.methods.classifiers import smo
from cohortbench.methods.sharing import logging_fits
from tests.methods.classifiers.peers import COHORTS, beside_weka, numeric_table, one_hot, weighted, wide_table
from tests.support import make, mixed_table, reference_json, reference_table


def pearson(a, b, omega=2, sigma=3):
    return 1 / (1 + (2 * cdist(a, b) * np.sqrt(2 ** (1 / omega) - 1) / sigma) ** 2) ** omega


PEERS = [
    ("svm_rbf", {}, StandardScaler, {}),
    ("svm_rbf", {"scale": "range", "c": 3}, MinMaxScaler, {"C": 3}),
    ("svm_rbf", {"gamma": 0.01}, StandardScaler, {"gamma": 0.01}),
    ("svm_linear", {}, MinMaxScaler, {"kernel": "linear"}),
    ("svm_linear", {"scale": "standard", "c": 0.01}, StandardScaler, {"kernel": "linear", "C": 0.01}),
    ("svm_poly", {}, MinMaxScaler, {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
    ("svm_poly", {"degree": 3, "gamma": "scale", "offset": 0}, MinMaxScaler, {"kernel": "poly"}),
    ("svm_puk", {"omega": 2, "sigma": 3}, MinMaxScaler, {"kernel": pearson}),
]


@pytest.mark.parametrize(("name", "options", "scaler", "settings"), PEERS)
@pytest.mark.parametrize("table", [mixed_table(200), weighted(mixed_table(200), 200), wide_table()])
def test_margins_equal_libsvms(table, name, options, scaler, settings):
    peer = make_pipeline(one_hot(table), scaler(), SVC(tol=1e-6, **settings))
    peer.fit(table.x, table.y, svc__sample_weight=table.weights)
    ours = make("classifier", name, **options).fit(table).score(table.x)
    np.testing.assert_allclose(ours, peer.decision_function(table.x), atol=0.01)


@pytest.mark.parametrize("name", ["svm_rbf", "svm_poly", "svm_puk"])
def test_optimising_a_part_at_a_time_gives_the_same_margins(name, monkeypatch):
    table, svm = weighted(mixed_table(600), 5), make("classifier", name)
    whole = svm.fit(table).score(table.x)
    monkeypatch.setattr(smo, "WHOLE", 100)
    monkeypatch.setattr(smo, "WORKING", 128)
    np.testing.assert_allclose(svm.fit(table).score(table.x), whole, atol=0.02)


@pytest.mark.parametrize("cohort", COHORTS)
def test_the_bare_linear_machine_gives_wekas_classes(cohort):
    _, margins, weka = beside_weka(make("classifier", "svm_linear"), cohort, "SMO")
    assert np.mean((margins > 0) == weka) >= 0.99


@pytest.mark.parametrize(
    ("attributes", "dropped"), [("all", ""), ("IG_SU", "PRE4 PRE5 AGE"), ("RF", "PRE5 PRE19 PRE32")]
)
def test_the_pearson_kernel_gives_desukys_training_counts(attributes, dropped):
    weka = reference_json("papers/desuky_svm.json")["weka_smo_puk"]
    names, table = reference_table("thoracic")
    table = table.columns(np.flatnonzero(~np.isin(names, dropped.split())))
    called = make("classifier", "svm_puk").fit(table).score(table.x) > 0
    assert called[table.y == 0].sum() == weka[attributes]["train_fp"]
    # WEKA stops early on IG_SU; converged, it finds as many events there as with all attributes.
    assert called[table.y == 1].sum() == weka["all" if attributes == "IG_SU" else attributes]["train_tp"]


def test_a_linear_machine_that_ignores_rare_events_ranks_nobody_and_says_so():
    random = np.random.default_rng(0)
    table = numeric_table(random.normal(size=(500, 3)), random.random(500) < 0.05)
    with logging_fits() as fit_log:
        margins = make("classifier", "svm_linear").fit(table).score(table.x)
    assert np.unique(margins) == pytest.approx([-1])
    assert "same margin" in "".join(fit_log.notes)


def test_a_machine_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(smo, "MAX_STEPS", 3)
    with logging_fits() as fit_log:
        make("classifier", "svm_rbf").fit(mixed_table())
    assert "before it converged" in "".join(fit_log.notes)


def test_kernel_machines_refuse_too_many_rows_and_the_linear_one_takes_them():
    table = mixed_table(20_001)
    with pytest.raises(Skip, match="at most 20,000"):
        stages.fit(table, make("classifier", "svm_rbf"))
    assert np.mean((stages.fit(table, make("classifier", "svm_linear")).score(table.x) > 0) == table.y) > 0.75

"""What the regressions, the SVMs, the prototypes and the networks must all do."""

from dataclasses import replace

import numpy as np
import pytest

from cohortbench.methods import stages
from cohortbench.methods.sharing import logging_fits
from cohortbench.specs import classifiers, networks
from tests.methods.classifiers.peers import numeric_table, weighted, wide_table
from tests.support import make, mixed_table

SPECS = [spec for spec in (*classifiers.SPECS, *networks.SPECS) if spec.name not in ("majority", "cnn")]
BASE = mixed_table(60)
HARD = {
    "all nominal": BASE.columns(np.array([1, 2])),
    "one column": BASE.columns(np.array([0])),
    "one binary column": BASE.columns(np.array([2])),
    "a constant column": numeric_table(np.column_stack([BASE.x, np.full(60, 0.1)]), BASE.y),
    "only constant columns": numeric_table(np.full((60, 2), 0.1), BASE.y),
    "an empty column": numeric_table(np.column_stack([BASE.x, np.full(60, np.nan)]), BASE.y),
    "repeated columns": numeric_table(np.tile(BASE.x, 3), BASE.y),
    "two events": BASE.relabelled(np.arange(60) < 2),
    "two rows": numeric_table([[0, 1], [1, 3]], [0, 1]),
    "separated": BASE.relabelled(BASE.x[:, 0] > 0),
    "extreme units": numeric_table(BASE.x * [1e12, 1e-12, 1, 1, 1, 1] + [0, 0, 1e9, 0, 0, 0], BASE.y),
    "more columns than rows": wide_table(12, 50),
    "wide and constant": numeric_table(np.ones((4, 9)), [0, 1, 0, 0]),
    "heavy events": weighted(BASE, 200),
    "weights of 0": replace(BASE, weights=np.arange(60) % 3 * 1.0),
}


def having(ability):
    return [spec.name for spec in SPECS if ability in spec.abilities]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [spec.name for spec in SPECS])
def test_hard_tables_give_converged_fits_and_finite_scores(name):
    classifier = make("classifier", name)
    for case, table in HARD.items():
        if table.weights is None or classifier.can("weights"):
            with logging_fits() as fit_log:
                scores = stages.fit_and_score(table, classifier, table.x)
            importance = classifier.importance(stages.readable(table, classifier))
            assert np.isfinite(scores).all(), case
            assert importance is None or np.isfinite(importance).sum() == table.width, case
            assert "converge" not in "".join(fit_log.notes), case


@pytest.mark.parametrize("name", [spec.name for spec in SPECS])
def test_equal_patients_get_exactly_equal_scores(name):
    model = make("classifier", name).fit(mixed_table(noise=9))
    scores = model.score(np.tile(mixed_table(7, noise=9, seed=1).x, (13, 1))).reshape(13, 7)
    assert (scores == scores[0]).all()


@pytest.mark.parametrize("name", having("counts"))
def test_counts_give_the_model_of_repeated_rows(name):
    table, classifier = mixed_table(blanks=0.05 if name in having("missing") else 0), make("classifier", name)
    counts = np.random.default_rng(0).integers(1, 4, len(table))
    counted = classifier.fit(replace(table, weights=counts.astype(float), counted=True))
    repeated = classifier.fit(table.rows(np.repeat(np.arange(len(table)), counts)))
    tolerance = 0.01 if name.startswith("svm") else 1e-6
    np.testing.assert_allclose(counted.score(table.x), repeated.score(table.x), atol=tolerance)


@pytest.mark.parametrize("name", having("weights"))
def test_weighting_events_calls_more_patients_events(name):
    table, classifier = mixed_table(400), make("classifier", name)
    plain, heavy = (
        classifier.fit(each).score(table.x) > classifier.cut for each in (table, weighted(table, 10))
    )
    assert heavy.sum() > plain.sum()


@pytest.mark.parametrize("name", ["logistic", "elastic_net", "svm_linear"])
def test_importance_puts_the_columns_with_signal_first(name):
    assert set(np.argsort(make("classifier", name).importance(mixed_table(1500)))[-3:]) == {0, 1, 2}

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortbench.methods.encoding import encode
from tests.methods.classifiers.peers import numeric_table, weighted, wide_table
from tests.support import make, mixed_table, reference_json, reference_rows, reference_schema


@pytest.mark.parametrize("penalty", ["0.1", "0.03", "0.005"])
def test_coefficients_equal_glmnets(penalty):
    glmnet = reference_json("r/glmnet.json")["coefficients"][penalty]
    complete = [row for row in reference_rows("cleveland") if all(row.values())]
    rows = np.array([[row[name] for name in reference_schema("cleveland")] for row in complete], dtype=float)
    fitted = make("classifier", "elastic_net", penalty=penalty).fit(numeric_table(rows[:, :-1], rows[:, -1]))
    slopes = fitted.model.coefficients / fitted.transform.spread
    intercept = fitted.model.intercept - slopes @ fitted.transform.centre
    np.testing.assert_allclose([intercept, *slopes], list(glmnet.values()), atol=1e-5, rtol=0)


@given(st.integers(0, 99), st.sampled_from([0, 0.3, 1]), st.sampled_from([1e-3, 0.02, 5]), st.booleans())
def test_the_fit_meets_the_conditions_for_an_optimum(seed, alpha, penalty, wide):
    table = wide_table(seed=seed) if wide else weighted(mixed_table(seed=seed), 10)
    model = make("classifier", "elastic_net", alpha=alpha, penalty=penalty).fit(table).model
    z, beta = encode(table)[1], model.coefficients
    residuals = table.row_weights * (table.y - model.score(z)) / table.row_weights.sum()
    pull = residuals @ z - penalty * (1 - alpha) * beta
    assert abs(residuals.sum()) < 1e-7
    assert np.abs(pull).max() < penalty * alpha + 1e-6
    np.testing.assert_allclose(pull[beta != 0], penalty * alpha * np.sign(beta[beta != 0]), atol=1e-6)


def test_without_lasso_it_is_ridge_logistic_regression():
    table = mixed_table()
    ours = make("classifier", "elastic_net", alpha=0, penalty=1 / len(table)).fit(table)
    ridge = make("classifier", "logistic").fit(table)
    np.testing.assert_allclose(ours.score(table.x), ridge.score(table.x), atol=1e-5)

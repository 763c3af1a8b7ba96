import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from cohortbench.metrics.ranking import auc
from tests.methods.classifiers.peers import numeric_table
from tests.support import make, mixed_table


def test_knots_are_at_harrells_quantiles_of_the_columns_with_many_values():
    table = mixed_table()
    splines = make("classifier", "logistic_spline").fit(table).transform
    assert splines.columns.tolist() == [0, 4, 5]
    np.testing.assert_allclose(splines.knots[0], np.quantile(table.x[:, 0], [0.05, 0.35, 0.65, 0.95]))


@pytest.mark.parametrize("knots", [3, 5, 7])
def test_the_log_odds_are_a_natural_cubic_spline_with_straight_tails(knots):
    table = mixed_table(300).columns(np.array([0]))
    model = make("classifier", "logistic_spline", knots=knots).fit(table)

    def log_odds(values):
        risk = model.score(values[:, None])
        return np.log(risk / (1 - risk))

    at = model.transform.knots[0]
    natural, inside = CubicSpline(at, log_odds(at), bc_type="natural"), np.linspace(at[0], at[-1], 50)
    np.testing.assert_allclose(log_odds(inside), natural(inside), atol=1e-8)
    np.testing.assert_allclose(log_odds(at[-1:] + 2), natural(at[-1]) + 2 * natural(at[-1], 1), atol=1e-7)


def test_a_u_shaped_risk_is_found():
    random = np.random.default_rng(0)
    x = random.normal(size=(800, 1))
    y = (x[:, 0] ** 2 + random.normal(0, 0.5, 800) > 1).astype(int)
    model = make("classifier", "logistic_spline").fit(numeric_table(x[:400], y[:400]))
    assert auc(y[400:], model.score(x[400:])) > 0.9

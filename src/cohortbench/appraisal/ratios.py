"""Log odds or hazard ratios between two patients, with their errors, from a regression."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.classifiers.additive import Bernoulli
from cohortbench.methods.coded import Design
from cohortbench.methods.encoding import encode
from cohortbench.methods.odds import logit
from cohortbench.methods.smooth.basis import SHARED, STRAIGHT, Basis, smooth_design
from cohortbench.methods.smooth.shrinkage import Likelihood, plain_fit, shrunken_fit, worth_of_a_row
from cohortbench.methods.survival.cox import by_falling_time, likelihood_of
from cohortbench.methods.table import Table
from cohortbench.outcomes import EVENT, FollowUp

MOST_TERMS = 1500


@dataclass(frozen=True, eq=False)
class Regression:
    design: Callable[[Floats], Floats]  # of rows: a line of values for each term
    coefficients: Floats
    precision: Floats

    def contrasts(self, x: Floats, reference: Floats) -> tuple[Floats, Floats]:
        """The log ratio of each row of `x` to that of `reference`, and its standard error."""
        change = self.design(x) - self.design(reference)
        change = np.pad(change, ((0, len(self.coefficients) - len(change)), (0, 0)))
        variances = (change * np.linalg.solve(self.precision, change)).sum(axis=0)
        return self.coefficients @ change, np.sqrt(variances.clip(min=0))


def smooth_regression(train: Table, bends: int) -> Regression | None:
    """As `additive` or `cox` fits it. Its errors are those of the posterior, given the shrinkage."""
    train, likelihood = _with_likelihood(train)
    basis, design = smooth_design(train, bends)
    if len(design) > MOST_TERMS:
        return None
    worth = _worth(train, likelihood, basis, design)
    coefficients, variances = shrunken_fit(likelihood, basis, design, worth)
    precision = worth * likelihood.information(coefficients @ design, design) + np.diag(1 / variances)
    return Regression(lambda x: _smooth_terms(basis, x), coefficients, precision)


def plain_regression(train: Table) -> Regression:
    """Maximum likelihood with straight terms, as R's `glm` or `coxph`."""
    train, likelihood = _with_likelihood(train)
    encoder, z = encode(train)
    design = np.vstack([z.T, np.ones((int(train.outcome.kind == "binary"), len(z)))])
    coefficients = plain_fit(likelihood, design)
    worth = _worth(train, likelihood, *smooth_design(train, 0))
    # A full set of indicators is collinear, which a trace of a penalty settles without moving a contrast.
    precision = worth * likelihood.information(coefficients @ design, design) + 1e-6 * np.eye(len(design))
    return Regression(lambda x: encoder.apply(x).T, coefficients, precision)


def _with_likelihood(train: Table) -> tuple[Table, Likelihood]:
    if train.outcome.kind == "binary":
        return train, Bernoulli(train.y, train.row_weights, float(logit(np.array(train.prevalence))))
    train = by_falling_time(train)
    assert isinstance(train.outcome, FollowUp)
    return train, likelihood_of(train, train.outcome.status == EVENT)


def _worth(train: Table, likelihood: Likelihood, basis: Basis, design: Design) -> float:
    return worth_of_a_row(
        train, basis, design, likelihood.evaluate(np.zeros(len(train)))[1] / train.row_weights
    )


def _smooth_terms(basis: Basis, x: Floats) -> Floats:
    own = np.array(
        [
            np.interp(values, knots, shape)
            for values, knots, shapes in zip(x.T, basis.knots, basis.shapes, strict=True)
            for shape in shapes
        ]
    ).reshape(-1, len(x))
    return np.vstack([own, basis.loadings @ own[basis.kinds[basis.kinds != SHARED] == STRAIGHT]])

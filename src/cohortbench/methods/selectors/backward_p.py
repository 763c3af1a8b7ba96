"""Backward elimination by p-value in an unpenalised logistic regression."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, entr, expit

from cohortbench.methods.base import Selection, Selector, Skip
from cohortbench.methods.classifiers.newton import fit_logistic
from cohortbench.methods.encoding import encode
from cohortbench.methods.selectors.limits import REMEDY
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Flags, Floats, Ints, Table
from cohortbench.plan.specs.searches import MOST_COEFFICIENTS

# A standard error above this, in log odds per standard deviation, belongs to an infinite coefficient.
SEPARATING_ERROR = 10.0
# Deviances that differ by less differ by where the solver stopped.
DEVIANCE_NOISE = 1e-6


@dataclass(frozen=True)
class BackwardP(Selector):
    """Drops the column with the largest p until none is above `alpha`. A nominal column is tested whole."""

    alpha: float
    test: str

    def select(self, train: Table) -> Selection:
        encoder, z = encode(train)
        z = z * (np.ptp(z, axis=0) > 1e-6)
        _refuse_too_many(int(np.maximum(train.levels - 1, 1).sum()), len(train))
        correlations, strength = z.T @ z / len(z), np.zeros(train.width)
        np.maximum.at(strength, encoder.source, np.abs(train.y @ z))
        # Weakest first: under complete separation many columns have p = 1, and the first of equals goes.
        kept, removed = np.argsort(strength, kind="stable").tolist(), []
        p_values = np.ones(train.width)
        while kept:
            terms = np.flatnonzero(np.isin(encoder.source, kept))
            terms = terms[_independent(correlations[np.ix_(terms, terms)])]
            fit = _Fit(z[:, terms], train.y, encoder.source[terms], self.test)
            column, p_values[column] = fit.least_significant(kept)
            if p_values[column] <= self.alpha:
                p_values[kept] = [fit.p_value(each) for each in kept]
                break
            kept.remove(column)
            removed.append(column)
        details = {"removed": removed, "p_values": p_values.tolist()}
        return Selection(np.array(sorted(kept), dtype=np.int64), details=details)


class _Fit:
    """One model, whose term j belongs to the original column `source[j]`, and its tests."""

    def __init__(self, z: Floats, y: Ints, source: Ints, test: str) -> None:
        self.z, self.y, self.source, self.test = z, y, source, test
        self.solution = fit_logistic(z, y)
        self.design = np.column_stack([z, np.ones(len(z))])
        self.log_odds = z @ self.solution.coefficients + self.solution.intercept
        self.risk = expit(self.log_odds)

    @cached_property
    def covariance(self) -> Floats:
        information = (self.design.T * (self.risk * expit(-self.log_odds))) @ self.design
        return np.linalg.inv(information + np.eye(len(information)) * (1e-13 * information.max() + 1e-100))

    def least_significant(self, columns: list[int]) -> tuple[int, float]:
        """The column with the largest p. Most need no refit, because a ceiling on their p rules them out."""
        ceilings = np.array([self._ceiling(column) for column in columns])
        worst, largest = columns[0], -1.0
        for at in np.argsort(-ceilings, kind="stable"):
            if ceilings[at] <= largest:
                break
            if (p := self.p_value(columns[at])) > largest:
                worst, largest = columns[at], p
        return worst, largest

    def p_value(self, column: int) -> float:
        terms = np.flatnonzero(self.source == column)
        if not len(terms):
            return 1.0
        if self._by_wald(terms):
            return float(chdtrc(len(terms), self.solution.coefficients[terms] @ self._pull(terms)))
        if self.test == "wald":
            note("A column separates the outcomes, where Wald's test fails, so a likelihood ratio tested it.")
        rise = fit_logistic(self.z[:, self.source != column], self.y).deviance - self.solution.deviance
        return float(chdtrc(len(terms), rise)) if rise > DEVIANCE_NOISE else 1.0

    def _by_wald(self, terms: Ints) -> bool:
        errors = np.sqrt(np.abs(self.covariance[terms, terms]))
        return self.test == "wald" and self.solution.converged and errors.max() < SEPARATING_ERROR

    def _pull(self, terms: Ints) -> Floats:
        """The terms' coefficients, divided by their covariance."""
        block = self.covariance[np.ix_(terms, terms)]
        return np.asarray(np.linalg.solve(block, self.solution.coefficients[terms]), dtype=np.float64)

    def _ceiling(self, column: int) -> float:
        """At least the column's p-value.

        By duality, the deviance of the model without the column is at least twice the entropy of any risks
        that satisfy its score equations. A linearised Newton step towards that model gives such risks.
        """
        terms = np.flatnonzero(self.source == column)
        if not len(terms) or self._by_wald(terms):
            return self.p_value(column)
        if not self.solution.converged:
            return 1.0
        step = self.design @ (self.covariance[:, terms] @ -self._pull(terms))
        overshoot = max(1.0, (step * self.risk).max(), (step * (self.risk - 1)).max())
        risks = np.clip(self.risk + self.risk * (1 - self.risk) * step / overshoot, 0, 1)
        rise = 2 * (entr(risks) + entr(1 - risks)).sum() - self.solution.deviance
        return float(chdtrc(len(terms), max(rise - DEVIANCE_NOISE, 0.0)))


def _independent(correlations: Floats) -> Flags:
    """Which terms are not a combination of earlier ones. The others have no coefficient, as in R."""
    factor = np.zeros_like(correlations)
    for term in range(len(factor)):
        left = correlations[term:, term] - factor[term:, :term] @ factor[term, :term]
        if left[0] > 1e-9:
            factor[term:, term] = left / np.sqrt(left[0])
    return factor.diagonal() > 0


def _refuse_too_many(coefficients: int, rows: int) -> None:
    if coefficients > min(MOST_COEFFICIENTS, rows - 2):
        raise Skip(
            f"Elimination by p-value takes at most {MOST_COEFFICIENTS} coefficients, and fewer than there "
            f"are rows; here there are {coefficients:,} for {rows:,} rows. {REMEDY}"
        )

"""Backward elimination by p-value in an unpenalised logistic regression."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, entr

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Selection, SelectionDetails, Selector, Skip
from cohortbench.methods.classifiers.newton import Solution, covariance, fit_logistic
from cohortbench.methods.encoding import encode
from cohortbench.methods.odds import expit
from cohortbench.methods.selectors.limits import REMEDY, most_columns
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

# A standard error above this, in log odds per standard deviation, belongs to an infinite coefficient.
SEPARATING_ERROR = 10.0
# Deviances that differ by less differ by where the solver stopped.
DEVIANCE_NOISE = 1e-6
# Under separation a converged deviance can still be above its limit, by far less than this share.
UNFINISHED = 1e-6


@dataclass(frozen=True)
class BackwardP(Selector):
    """Drops the column with the largest p until none is above `alpha`. A nominal column is tested whole."""

    alpha: float
    test: str

    def select(self, train: Table) -> Selection:
        encoder, z = encode(train)
        z = z * (np.ptp(z, axis=0) > 1e-6)
        _refuse_too_many(int(np.maximum(train.levels - 1, 1).sum()), len(train), most_columns(self))
        correlations, strength = z.T @ z / len(z), np.zeros(train.width)
        np.maximum.at(strength, encoder.source, np.abs(train.y @ z))
        # Weakest first: under complete separation many columns have p = 1, and the first of equals goes.
        kept, removed = np.argsort(strength, kind="stable").tolist(), []
        p_values, fit = np.ones(train.width), None
        while kept:
            terms = np.flatnonzero(np.isin(encoder.source, kept))
            terms = terms[_independent(correlations[np.ix_(terms, terms)])]
            fit = _Regression(z, train.y, encoder.source, terms, self.test, fit)
            column, p_values[column] = fit.least_significant(kept)
            if p_values[column] <= self.alpha:
                p_values[kept] = [fit.p_value(each) for each in kept]
                break
            kept.remove(column)
            removed.append(column)
        details: SelectionDetails = {"removed": removed, "p_values": [*p_values.tolist()]}
        return Selection(np.array(sorted(kept), dtype=np.int64), details=details)


class _Regression:
    """A model of some of the encoded columns, and its tests. `source` names each one's original column.

    `floors` has, for each original column, at most the deviance of the model without it. Dropping other
    columns can only raise that deviance, so the floors of the `larger` model before this one still hold.
    """

    def __init__(
        self, z: Floats, y: Ints, source: Ints, terms: Ints, test: str, larger: "_Regression | None"
    ) -> None:
        self.z, self.source, self.terms = z.take(terms, axis=1), source[terms], terms
        self.y, self.test = y, test
        self.solution: Solution = _solved(self.z, y, larger.start_for(terms) if larger else None)
        self.floors: Floats = np.zeros(source.max() + 1)
        # A term that was a combination of the dropped ones comes back, and then the models are not nested.
        if larger and np.isin(terms, larger.terms).all():
            self.floors = larger.floors
        self.design = np.column_stack([self.z, np.ones(len(z))])
        self.log_odds = self.z @ self.solution.coefficients + self.solution.intercept
        self.risk = expit(self.log_odds)

    def start_for(self, terms: Ints) -> Floats | None:
        """Where a model of other encoded columns can start from. Any that this one lacks start at 0."""
        if not self.solution.converged:
            return None
        return np.append((terms[:, None] == self.terms) @ self.solution.coefficients, self.solution.intercept)

    @cached_property
    def covariance(self) -> Floats:
        return covariance(self.design, self.log_odds)

    def least_significant(self, columns: list[int]) -> tuple[int, float]:
        """The column with the largest p. Most need no refit, because a ceiling on their p rules them out."""
        ceilings = self._ceilings(columns)
        worst, largest = columns[0], -1.0
        for at in np.argsort(-ceilings, kind="stable"):
            if ceilings[at] <= largest:
                break
            if self._closer_ceiling(columns[at]) > largest and (p := self.p_value(columns[at])) > largest:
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
        others = self.source != column
        without = _solved(self.z.compress(others, axis=1), self.y, self.start_for(self.terms[others]))
        if without.converged:
            self.floors[column] = without.deviance * (1 - UNFINISHED)
        rise = without.deviance - self.solution.deviance
        return float(chdtrc(len(terms), rise)) if rise > DEVIANCE_NOISE else 1.0

    def _by_wald(self, terms: Ints) -> bool:
        errors = np.sqrt(np.abs(self.covariance[terms, terms]))
        return self.test == "wald" and self.solution.converged and errors.max() < SEPARATING_ERROR

    def _pull(self, terms: Ints) -> Floats:
        """The terms' coefficients, divided by their covariance."""
        block = self.covariance[terms[:, None], terms]
        if len(terms) == 1:
            return self.solution.coefficients[terms] / block[0]
        return np.asarray(np.linalg.solve(block, self.solution.coefficients[terms]), dtype=np.float64)

    def _ceilings(self, columns: list[int]) -> Floats:
        """At least the columns' p-values, from what is known already."""
        freedom = np.bincount(self.source, minlength=len(self.floors))[columns]
        rises = np.maximum(self.floors[columns] - self.solution.deviance - DEVIANCE_NOISE, 0.0)
        ceilings = np.where(freedom > 0, chdtrc(freedom, rises), 1.0)
        if self.test == "wald":
            for at, column in enumerate(columns):
                if freedom[at] and self._by_wald(np.flatnonzero(self.source == column)):
                    ceilings[at] = self.p_value(column)
        return ceilings

    def _closer_ceiling(self, column: int) -> float:
        """At least the column's p-value.

        By duality, the deviance of the model without the column is at least twice the entropy of any risks
        that satisfy its score equations. A linearised Newton step towards that model gives such risks.
        """
        terms = np.flatnonzero(self.source == column)
        if not len(terms) or self._by_wald(terms) or not self.solution.converged:
            return 1.0
        step = self.design @ (self.covariance[:, terms] @ -self._pull(terms))
        overshoot = max(1.0, (step * self.risk).max(), (step * (self.risk - 1)).max())
        risks = np.clip(self.risk + self.risk * (1 - self.risk) * step / overshoot, 0, 1)
        floor = 2 * (entr(risks) + entr(1 - risks)).sum()
        self.floors[column] = max(self.floors[column], floor * (1 - UNFINISHED))
        return float(chdtrc(len(terms), max(floor - self.solution.deviance - DEVIANCE_NOISE, 0.0)))


def _solved(z: Floats, y: Ints, start: Floats | None) -> Solution:
    """A start saves most steps, above all the many that a rare column without events needs."""
    if start is not None and (solution := fit_logistic(z, y, start=start)).converged:
        return solution
    return fit_logistic(z, y)


def _independent(correlations: Floats) -> Flags:
    """Which terms are not a combination of earlier ones. The others have no coefficient, as in R."""
    factor = np.zeros_like(correlations)
    for term in range(len(factor)):
        left = correlations[term:, term] - factor[term:, :term] @ factor[term, :term]
        if left[0] > 1e-9:
            factor[term:, term] = left / np.sqrt(left[0])
    return factor.diagonal() > 0


def _refuse_too_many(coefficients: int, rows: int, most: int) -> None:
    if coefficients > min(most, rows - 2):
        raise Skip(
            f"Elimination by p-value takes at most {most} coefficients, and fewer than there "
            f"are rows; here there are {coefficients:,} for {rows:,} rows. {REMEDY}"
        )

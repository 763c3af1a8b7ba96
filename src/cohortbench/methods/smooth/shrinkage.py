"""Fitting coefficients while the data decide how far each is shrunk.

Each group of terms has a normal prior, whose SD is log-normal among the groups of a kind. What the data alone
say of a term, given the others, is weighed against every SD on a grid and every spread of SDs, as in
expectation propagation (Minka 2001). That averages over penalties by their evidence, and needs no inner
folds.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dtrtri

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.coded import Design
from cohortbench.methods.smooth.basis import STRAIGHT, Basis
from cohortbench.methods.table import Table

# By kind of term: the SD in log odds that all its groups are expected to have together, within a factor.
# The log SD has Student's t on 4 degrees of freedom, so that noise can still be shrunk away.
EXPECTED_SD, LOG_FACTOR = (1.3, 0.3, 0.5, 0.5), 0.6
LOG_SDS = np.linspace(np.log(0.001), np.log(3), 22)
SPREADS = (0.5, 0.9)  # of the log SD among groups
FLAT = 1e4  # the intercept's prior variance
LEARNING_STEPS, MOST_STEPS, TOLERANCE = 5, 40, 1e-3
SMALL_STEP = 0.15  # in log odds, as a root mean square over the rows
_VARIANCES = np.exp(2 * LOG_SDS)
_MIXTURES = np.vstack([np.exp(-0.5 * ((LOG_SDS - LOG_SDS[:, None]) / each) ** 2) for each in SPREADS])
_MIXTURES /= _MIXTURES.sum(axis=1, keepdims=True)
_MIXTURE_LOG_SDS = np.log(_MIXTURES @ _VARIANCES) / 2


class Likelihood(ABC):
    """Of each patient's linear predictor. A design has a line of values for each term."""

    @abstractmethod
    def evaluate(self, predictor: Floats) -> tuple[float, Floats]:
        """Minus the log likelihood, and its downhill gradient."""

    @abstractmethod
    def information(self, predictor: Floats, design: Design) -> Floats:
        """The Hessian in the design's coefficients."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """Given the prior variances, and the likelihood as a parabola."""

    mean: Floats
    determined: Floats  # for each term, the share of its prior variance that the data remove


def shrunken_fit(
    likelihood: Likelihood, basis: Basis, design: Design, weight: float
) -> tuple[Floats, Floats]:
    """The coefficients, the intercept last, and their prior variances.

    The likelihood counts `weight` times.
    """
    kinds = basis.kinds[np.flatnonzero(np.diff(basis.groups, prepend=-1))]
    expected = np.array(EXPECTED_SD) / np.sqrt(np.bincount(kinds, minlength=len(EXPECTED_SD)).clip(min=1))
    variances, parabola = np.append(expected[basis.kinds] ** 2, FLAT), Parabola(likelihood, design, weight)
    for step in range(MOST_STEPS):
        for _ in range(2 if step < LEARNING_STEPS and len(kinds) else 0):
            variances = _learned(parabola.posterior(variances), variances, basis.groups, kinds, expected)
        if parabola.descend(variances) < TOLERANCE and step >= LEARNING_STEPS - 1:
            break
    return parabola.at, variances


def plain_fit(likelihood: Likelihood, design: Design) -> Floats:
    """Maximum likelihood, with only a trace of a penalty for terms that are collinear."""
    parabola, variances = Parabola(likelihood, design, 1.0), np.full(len(design), 1e7)
    for _ in range(MOST_STEPS):
        if parabola.descend(variances) < TOLERANCE**3:
            break
    return parabola.at


class Parabola:
    """The likelihood near the coefficients `at`: in them or, if they outnumber the rows, in predictors."""

    def __init__(
        self, likelihood: Likelihood, design: Design, weight: float, at: Floats | None = None
    ) -> None:
        self.likelihood, self.design, self.weight = likelihood, design, weight
        self.wide, self.at = len(design) > design.shape[1], np.zeros(len(design)) if at is None else at
        predictor, self._curved_at = self.at @ design, np.full(design.shape[1], np.inf)
        self._move(predictor, *likelihood.evaluate(predictor))

    def _move(self, predictor: Floats, loss: float, gradient: Floats) -> None:
        """The curvature costs most, and after a small step the last one serves as well."""
        if np.square(predictor - self._curved_at).mean() > SMALL_STEP**2:
            lines = np.eye(len(predictor)) if self.wide else self.design
            self.curvature, self._curved_at = (
                self.weight * self.likelihood.information(predictor, lines),
                predictor,
            )
        self.loss = loss
        if self.wide:
            self.target = self.curvature @ predictor + self.weight * gradient
        else:
            self.target = self.curvature @ self.at + self.weight * (self.design @ gradient)

    def posterior(self, variances: Floats) -> Posterior:
        if not self.wide:
            covariance = self.covariance(variances)
            return Posterior(covariance @ self.target, np.einsum("ij,ij->i", covariance, self.curvature))
        rooted = self.design[:] * np.sqrt(variances)[:, None]
        inverse = np.linalg.inv(np.eye(len(self.curvature)) + self.curvature @ (rooted.T @ rooted))
        determined = np.einsum("ij,ij->i", rooted @ (inverse @ self.curvature), rooted)
        return Posterior(variances * (self.design @ (inverse @ self.target)), determined)

    def covariance(self, variances: Floats) -> Floats:
        """Only where the rows are at least as many as the terms."""
        root = dtrtri(np.linalg.cholesky(self.curvature + np.diag(1 / variances)), lower=True)[0]
        return root.T @ root

    def descend(self, variances: Floats) -> float:
        """Take Newton's step, halved until it helps. Returns what it gained."""
        step = self.posterior(variances).mean - self.at
        before = self.weight * self.loss + self.at @ (self.at / variances) / 2
        for _ in range(20):
            trial = self.at + step
            loss, gradient = self.likelihood.evaluate(predictor := trial @ self.design)
            if (gain := before - self.weight * loss - trial @ (trial / variances) / 2) >= -1e-13 * abs(
                before
            ):
                self.at = trial
                self._move(predictor, loss, gradient)
                return float(gain)
            step /= 2
        return 0.0


def _learned(posterior: Posterior, variances: Floats, groups: Ints, kinds: Ints, expected: Floats) -> Floats:
    """Variances that shrink each term as much as the average over all priors does, moved to halfway."""
    determined, now = posterior.determined[:-1].clip(1e-12, 1 - 1e-12), variances[:-1]
    precision, estimate = determined / (1 - determined) / now, posterior.mean[:-1] / determined
    signal = precision[:, None] * _VARIANCES
    kept = signal / (1 + signal)
    evidence = np.add.reduceat(
        (estimate * estimate * precision)[:, None] * kept - np.log1p(signal),
        np.flatnonzero(np.diff(groups, prepend=-1)),
    )
    chances = np.exp((evidence - evidence.max(axis=1, keepdims=True)) / 2)
    for kind in set(kinds.tolist()):
        by_mixture = chances[kinds == kind] @ _MIXTURES.T + 1e-300
        surprise = (_MIXTURE_LOG_SDS - np.log(expected[kind])) / LOG_FACTOR
        support = np.log(by_mixture).sum(axis=0) - 2.5 * np.log1p(surprise**2 / 4)
        support = np.exp(support - support.max())
        chances[kinds == kind] *= (support / support.sum() / by_mixture) @ _MIXTURES
    share = np.einsum("ij,ij->i", chances[groups], kept).clip(0, 1 - 1e-12)
    return np.append(np.sqrt(now * (share / (1 - share) / precision).clip(min=1e-10)), FLAT)


def worth_of_a_row(train: Table, basis: Basis, design: Design, residuals: Floats) -> float:
    """What a unit of weight counts for: less where weights are uneven or a patient's rows are alike.

    It is the ratio of the scores' variance in theory to that seen between patients (Rao and Scott 1984).
    """
    if train.weights is None and train.groups is None:
        return 1.0
    patient = np.arange(len(train)) if train.groups is None else train.groups
    theory = seen = 0.0
    for line in np.flatnonzero(basis.kinds == STRAIGHT)[:50]:
        scores = design[line] * residuals
        theory += float(train.row_weights @ (scores * scores))
        seen += np.square(np.bincount(patient, train.row_weights * scores)).sum()
    return min(theory / seen, 1 / train.row_weights.mean()) if seen else 1.0

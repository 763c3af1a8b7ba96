"""Products of two columns' straight terms, where the additive model's errors call for them."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Model
from cohortbench.methods.coded import Design, inserted
from cohortbench.methods.formula import Formula, Logistic
from cohortbench.methods.odds import expit
from cohortbench.methods.smooth.basis import PRODUCT, STRAIGHT, Basis
from cohortbench.methods.smooth.effects import Effects
from cohortbench.methods.sums import Product, Sums

MOST_FACTORS, MOST_PRODUCTS, MOST_ROWS = 200, 10, 50_000


@dataclass(frozen=True, eq=False)
class WithProducts(Model):
    """Factors 2i and 2i + 1, which read `columns`, are multiplied with each other and with weight i."""

    effects: Effects
    columns: Ints
    factors: Effects
    weights: Floats

    def score(self, x: Floats) -> Floats:
        factors = self.factors.each(x.take(self.columns, axis=1))
        total = self.effects.total(x)
        for weight in self.weights:
            total += weight * next(factors) * next(factors)
        return expit(total)

    def formula(self, given: Sums) -> Formula:
        factors = iter(self.factors.curves([given[at] for at in self.columns]))
        products = tuple(Product(weight, (next(factors), next(factors))) for weight in self.weights)
        [total] = self.effects.formula(given).sums
        return Formula((replace(total, interactions=products),), (Logistic(),))


def telling_pairs(
    basis: Basis, design: Design, coefficients: Floats, errors: Floats, variances: Floats
) -> Ints:
    """Pairs of lines whose product's score test passes the risk inflation criterion (Foster and George 1994).

    `errors` and `variances` are the weighted residuals of the fit, and their variances.
    """
    lines = np.flatnonzero(basis.kinds == STRAIGHT)
    lines = np.sort(lines[np.argsort(-np.abs(coefficients[lines]), kind="stable")[:MOST_FACTORS]])
    some = slice(None, None, 1 + len(errors) // MOST_ROWS)
    z, errors = design[lines, some], errors[some]
    # A few rare events can make the variance in theory far too small.
    information = np.maximum(*((z * z * each) @ (z * z).T for each in (variances[some], errors * errors)))
    statistics = ((z * errors) @ z.T) ** 2 / (information + 1e-9)
    first, second = np.nonzero(basis.sources[lines, None] < basis.sources[lines])
    statistics = statistics[first, second]
    best = np.argsort(-statistics, kind="stable")[:MOST_PRODUCTS]
    best = best[statistics[best] > 2 * np.log(3 * len(first) + 30)]
    return np.column_stack([lines[first[best]], lines[second[best]]])


def widened(basis: Basis, design: Design, pairs: Ints) -> tuple[Basis, Design]:
    """With a term for each product, before the intercept."""
    kinds = np.append(basis.kinds, [PRODUCT] * len(pairs))
    groups = np.append(basis.groups, basis.groups[-1] + 1 + np.arange(len(pairs)))
    design = inserted(design, len(design) - 1, design[pairs[:, 0]] * design[pairs[:, 1]])
    return replace(basis, kinds=kinds, groups=groups), design


def with_products(effects: Effects, basis: Basis, pairs: Ints, weights: Floats) -> WithProducts:
    columns, shapes = basis.sources[pairs.ravel()], [shape for own in basis.shapes for shape in own]
    factors = Effects.joined(
        [basis.knots[at] for at in columns], [shapes[line] for line in pairs.ravel()], 0.0
    )
    return WithProducts(effects, columns, factors, weights)

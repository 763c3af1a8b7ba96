"""The additive model and boosted trees, weighed by how each does on rows that it has not seen."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Model
from cohortbench.methods.classifiers.additive import AdditiveFit
from cohortbench.methods.classifiers.newton import fit_logistic
from cohortbench.methods.classifiers.xgboost import Boosted
from cohortbench.methods.classifiers.xgboost_library import Booster, Rows
from cohortbench.methods.encoding import Encoder, encode_commonest
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.formula import Formula, Logistic
from cohortbench.methods.odds import expit, logit
from cohortbench.methods.smooth.products import telling_pairs, widened, with_products
from cohortbench.methods.smooth.shrinkage import shrunken_fit
from cohortbench.methods.sums import Boosting, Sum, Sums
from cohortbench.methods.table import Table
from cohortbench.specs.declare import Ability

FOLDS = 4
ROUNDS_AT_ONCE, PATIENCE, MOST_ROUNDS = 10, 20, 600
MOST_COLUMNS = 300  # tried for one tree
# The trees' share before the data are seen, its SD, and the SD of a factor on the whole.
TREES_SHARE, SHARE_SD, SCALE_SD = 0.3, 0.2, 0.05


@dataclass(frozen=True, eq=False)
class Blended(Model):
    """Log odds are `intercept`, plus `weights` times those of the additive model and of the trees."""

    additive: Model
    encoder: Encoder
    trees: tuple[Boosted, ...]
    weights: tuple[float, float]
    intercept: float

    def score(self, x: Floats) -> Floats:
        z = self.encoder.apply(x)
        trees = sum(each.booster.predict(z, margin=True) for each in self.trees) / len(self.trees)
        return expit(
            self.weights[0] * logit(self.additive.score(x)) + self.weights[1] * trees + self.intercept
        )

    def formula(self, given: Sums) -> Formula:
        boosters = tuple(each.booster.written_out() for each in self.trees)
        trees = Sum(interactions=(Boosting(1 / len(boosters), self.encoder.makes(given), boosters),))
        both = [*self.additive.formula(given).sums, trees]
        return Formula((Sum.weighted(both, self.weights, self.intercept),), (Logistic(),))


@dataclass(frozen=True)
class Blend(Classifier):
    bends: int

    def fit(self, train: Table) -> Model:
        additive, smooth = _WithProducts(self.bends), np.empty(len(train))
        for fold, (inside, outside) in enumerate(inner_folds(train, FOLDS)):
            smooth[outside] = stages.fit(train.rows(inside, f"inner fold {fold}"), additive).score(
                train.x[outside]
            )
        encoder, z = encode_commonest(train)
        trees, boosted = _boosted(z, train)
        weights, intercept = _weights(logit(smooth), boosted, train)
        return Blended(stages.fit(train, additive), encoder, trees, weights, intercept)


@dataclass(frozen=True)
class _WithProducts(Classifier):
    """Trees need many events to find an interaction, which a product finds in few."""

    bends: int

    def can(self, ability: Ability) -> bool:
        return ability in ("probabilities", "weights")

    def fit(self, train: Table) -> Model:
        fit, weights = AdditiveFit(train, self.bends), train.row_weights
        risk = expit(fit.coefficients @ fit.design + fit.likelihood.offset)
        errors, variances = fit.worth * weights * (train.y - risk), fit.worth * weights * risk * (1 - risk)
        pairs = telling_pairs(fit.basis, fit.design, fit.coefficients, errors, variances)
        if not len(pairs):
            return fit.effects
        coefficients = shrunken_fit(fit.likelihood, *widened(fit.basis, fit.design, pairs), fit.worth)[0]
        return with_products(
            fit.effects_of(coefficients), fit.basis, pairs, coefficients[-1 - len(pairs) : -1]
        )


def _boosted(z: Floats, train: Table) -> tuple[tuple[Boosted, ...], Floats]:
    """A booster for each inner fold, grown until their held-out log odds, also returned, stop improving."""
    rarer, weights = (
        min(train.y.sum(), len(train) - train.y.sum()),
        train.row_weights / train.row_weights.mean(),
    )
    settings = {
        "objective": "binary:logistic",
        "base_score": train.prevalence,
        "max_depth": 4,
        "eta": float(np.clip(0.07 * (rarer / 100) ** 0.25, 0.07, 0.3)),
        "subsample": 0.7,
        "colsample_bytree": min(MOST_COLUMNS / z.shape[1], 1.0),
        "colsample_bynode": 0.7,
        "lambda": 6,
        "max_bin": 32,
        "seed": train.seed_for("blend"),
    }
    growing = []
    for inside, outside in inner_folds(train, FOLDS):
        rows, held = Rows(z[inside], label=train.y[inside], weight=weights[inside]), Rows(z[outside])
        growing.append((Booster(settings, rows, held), rows, held, outside))
    best: tuple[float, int, Floats] = (np.inf, 0, np.empty(0))
    for done in range(ROUNDS_AT_ONCE, MOST_ROUNDS + 1, ROUNDS_AT_ONCE):
        log_odds = np.empty(len(train))
        for booster, rows, held, outside in growing:
            booster.boost(rows, range(done - ROUNDS_AT_ONCE, done))
            log_odds[outside] = booster.predict_rows(held, margin=True)
        if (loss := weights @ (np.logaddexp(0.0, log_odds) - train.y * log_odds)) < best[0]:
            best = loss, done, log_odds
        elif done - best[1] >= PATIENCE:
            break
    # A model that sees all rows can take a little more than the folds' best.
    rounds = min(best[1] + ROUNDS_AT_ONCE, done)
    return tuple(Boosted(each[0].first(rounds), 3000 * rounds) for each in growing), best[2]


def _weights(smooth: Floats, boosted: Floats, train: Table) -> tuple[tuple[float, float], float]:
    """Stacking (Wolpert 1992), with a prior that few events cannot move far. The mean risk is kept right."""
    weights = train.row_weights / train.row_weights.mean()
    expected, centre = smooth + TREES_SHARE * (boosted - smooth), float(logit(np.array(train.prevalence)))
    moves = np.column_stack([SHARE_SD * (boosted - smooth), SCALE_SD * (expected - centre)])
    share, scale = fit_logistic(moves, train.y, weights, 1.0, offset=expected).coefficients * (
        SHARE_SD,
        SCALE_SD,
    )
    trees = float(np.clip(TREES_SHARE * (1 + scale) + share, 0, 1 + scale))
    both = float(1 + scale - trees), trees
    return both, fit_logistic(
        moves[:, :0], train.y, weights, offset=both[0] * smooth + trees * boosted
    ).intercept

"""Finding the strata of patients who were censored alike, such as a site or the latest entrants.

A small tree splits the patients wherever a log-rank test shows censoring to differ, as long as both sides
keep enough patients who reach the horizon. Without such a split the weights are the usual Kaplan-Meier ones.
"""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.metrics.censoring import Hazard, Weights
from cohortbench.outcomes import CENSORED, EVENT, FollowUp

BINS = 16  # of a number
LEVEL = 0.005  # for all the splits tried in a stratum together
FEWEST_REACHING, LEAST_SHARE = 10, 0.1  # of those on a side who were censored or reached the horizon
MOST_STRATA = 32
# Of censoring rates, to be shown for any other predictor. Below it, the usual Kaplan-Meier figures are worth
# keeping.
LEAST_RATIO = 2.5


def weights_of(cohort: Cohort, rows: Ints) -> Weights | None:
    """From these rows alone. None if the state of all of them is known."""
    outcome = cohort.outcome.rows(rows)
    if not isinstance(outcome, FollowUp) or outcome.known.all():
        return None
    others = cohort.censoring_by
    x = (
        np.column_stack([cohort.x[rows], *(each.values[rows] for each in others)])
        if others
        else cohort.x[rows]
    )
    nominal = np.array(
        [*(each.kind == "nominal" for each in cohort.columns), *(each.nominal for each in others)]
    )
    unseen = len(cohort.columns) + np.flatnonzero([not each.is_predictor for each in others])
    tree = _Tree(_binned(x, nominal), nominal, len(cohort.columns), unseen, outcome)
    strata, waiting, count = np.zeros(len(rows), dtype=np.int64), [np.arange(len(rows))], 1
    while waiting and count < MOST_STRATA:
        members = waiting.pop(0)
        if (side := tree.split(members)) is not None:
            strata[members[side]], count = count, count + 1
            waiting += [members[side], members[~side]]
    return Weights.of(outcome, strata)


def event_rate(cohort: Cohort, rows: Ints) -> float:
    weights = weights_of(cohort, rows)
    return float(np.average(cohort.y[rows], weights=weights.values if weights else None))


def _binned(x: Floats, nominal: Flags) -> Ints:
    """No model sees where the blanks are, so they make no stratum: each goes with the median."""
    sample = np.sort(x[:: 1 + len(x) // 2000], axis=0)
    known, bins = (~np.isnan(sample)).sum(axis=0), np.zeros(x.shape, dtype=np.int16)
    x = np.where(np.isnan(x), np.nan_to_num(sample[known // 2, np.arange(x.shape[1])]), x)
    for share in np.arange(1, BINS) / BINS:
        bins += x > sample[(share * known).astype(np.int64), np.arange(x.shape[1])]
    bins[:, nominal] = x[:, nominal]
    return bins.astype(np.int64)


@dataclass(frozen=True, eq=False)
class _Tree:
    bins: Ints
    nominal: Flags
    predictors: int  # the first columns; sites and times of entry follow
    unseen: Ints  # those of them that are no predictors
    outcome: FollowUp

    def split(self, members: Ints) -> Flags | None:
        """One side of the best split, if any is shown."""
        outcome, bins = self.outcome.rows(members), self.bins[members]
        width, height = bins.shape[1], int(bins.max()) + 1
        slots = (bins + height * np.arange(width)).ravel()

        def totals(values: Floats | Flags) -> Floats:
            return (
                np.bincount(slots, np.repeat(values, width), width * height)
                .reshape(width, height)
                .astype(np.float64)
            )

        seen, expected = totals(~outcome.known), totals(Hazard.of(outcome).exposure())
        order = np.where(
            self.nominal[:, None], np.argsort((seen + 1) / (expected + 1), kind="stable"), np.arange(height)
        )

        def below(by_bin: Floats) -> Floats:
            return np.take_along_axis(by_bin, order, axis=1).cumsum(axis=1)

        lost, due, reaching = below(seen), below(expected), below(totals(outcome.reached))
        statistic = _log_rank(lost, due)
        for gone, left in ((lost, reaching), (lost[:, -1:] - lost, reaching[:, -1:] - reaching)):
            statistic[(left < FEWEST_REACHING) | (left < LEAST_SHARE * (left + gone))] = 0
        sides = lost + 1, lost[:, -1:] - lost + 1
        log_ratio = np.log(sides[0] / (due + 1)) - np.log(sides[1] / (due[:, -1:] - due + 1))
        at_least = np.abs(log_ratio) - 2 * np.sqrt(1 / sides[0] + 1 / sides[1])
        statistic[: self.predictors] *= at_least[: self.predictors] > np.log(LEAST_RATIO)
        if len(self.unseen):
            # What no model sees can bias an estimate only if the risk differs too.
            swapped = FollowUp.of(outcome.time, np.where(outcome.event == 1, CENSORED, EVENT))
            risk = _log_rank(below(totals(~swapped.known)), below(totals(Hazard.of(swapped).exposure())))
            statistic[self.unseen] *= risk[self.unseen] > 1
        # Levels were put in their most favourable order, which buys about one for each.
        levels = np.where(self.nominal, (expected > 0).sum(axis=1) - 2, 0).clip(min=0)
        column, cut = np.unravel_index((statistic := statistic - levels[:, None]).argmax(), statistic.shape)
        if statistic[column, cut] < 2 * np.log(width / LEVEL):
            return None
        return np.isin(bins[:, column], order[column, : cut + 1])


def _log_rank(seen: Floats, expected: Floats) -> Floats:
    """Chi-squared for each running total against the rest of its line."""
    variance = expected * (1 - expected / expected[:, -1:].clip(min=1e-12))
    return (seen - expected) ** 2 / variance.clip(min=1.0)

"""Assigning rows to folds, for a study's splits and for the inner loops of methods. `y` holds strata."""

import numpy as np

from cohortbench.arrays import Ints
from cohortbench.methods.base import Skip
from cohortbench.methods.sharing import note, shared
from cohortbench.methods.table import Table
from cohortbench.outcomes import rarer_count


def stratified_folds(y: Ints, folds: int, random: np.random.RandomState) -> Ints:
    """Each row's fold: the same as scikit-learn's shuffled `StratifiedKFold`, without its slow import."""
    fold = np.empty(len(y), dtype=np.int64)
    dealt = 0
    for outcome in y[np.sort(np.unique(y, return_index=True)[1])]:
        rows = np.flatnonzero(y == outcome)
        hand = np.sort((dealt + np.arange(len(rows))) % folds)
        random.shuffle(hand)
        fold[rows] = hand
        dealt += len(rows)
    return fold


def grouped_folds(y: Ints, groups: Ints, folds: int, random: np.random.RandomState) -> Ints:
    """Each row's fold, with every group whole and both outcomes spread as evenly as the groups allow."""
    _, member = np.unique(groups, return_inverse=True)
    rare = y == ((y == 1).sum() <= (y == 0).sum())
    counts = np.column_stack([np.bincount(member, rare), np.bincount(member, ~rare)]).astype(np.int64)
    order = random.permutation(len(counts))
    order = order[np.lexsort((-counts[order, 1], -counts[order, 0]))]
    rare_in, common_in, fold = [0] * folds, [0] * folds, np.empty(len(counts), dtype=np.int64)
    # Largest first, each into the fold that has least of what the group brings.
    for group, (rare_rows, common_rows) in zip(order.tolist(), counts[order].tolist(), strict=True):
        load = list(zip(rare_in, common_in, strict=True)) if rare_rows else common_in
        fold[group] = emptiest = min(range(folds), key=load.__getitem__)
        rare_in[emptiest] += rare_rows
        common_in[emptiest] += common_rows
    return fold[member]


def assign_folds(y: Ints, groups: Ints | None, folds: int, random: np.random.RandomState) -> Ints:
    return stratified_folds(y, folds, random) if groups is None else grouped_folds(y, groups, folds, random)


def one_row_each(groups: Ints | None, rows: int) -> Ints:
    """A fixed random row of each patient, in order, for limits that must not rest on one patient's visits."""
    if groups is None:
        return np.arange(rows)
    order = np.random.default_rng(0).permutation(rows)
    return np.sort(order[np.unique(groups[order], return_index=True)[1]])


@shared
def inner_folds(train: Table, folds: int) -> tuple[tuple[Ints, Ints], ...]:
    """(training rows, held-out rows) per fold: stratified, by group, and fewer where events are few."""
    possible = rarer_count(train.outcome.strata, train.groups)
    if possible < 2:
        raise Skip("An inner loop needs at least 2 patients with each outcome in every training split.")
    if possible < folds:
        note(f"An inner loop used fewer than {folds} folds, as a training split has so few events.")
    folds = min(folds, possible)
    fold = assign_folds(
        train.outcome.strata, train.groups, folds, np.random.RandomState(train.seed_for("inner folds"))
    )
    return tuple((np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(folds))

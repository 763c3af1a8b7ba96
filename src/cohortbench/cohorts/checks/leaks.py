"""Columns that give the outcome away, by their values or their blanks. Nothing here changes a value."""

from collections.abc import Collection
from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.columns import Predictors
from cohortbench.cohorts.findings import Findings, Remedy
from cohortbench.metrics import ranking
from cohortbench.words import listing

STOP_VALUES = 0.99  # AUC of one column
STOP_BLANKS = 0.95  # AUC of whether one column is blank
NOTE_VALUES = 0.98
NOTE_BLANKS = 0.65  # cross-validated AUC of all blanks together
WHOLE_COHORT = 0.9  # share of each outcome that a column must cover for its values to stop the run
FEW_CODES = 20
_SCREEN = 1000  # rows of each outcome on which a column is first tried


def check_leaks(
    predictors: Predictors, y: NDArray[np.int64], kept: Collection[str], findings: Findings
) -> None:
    names = [column.name for column in predictors.columns]
    tried = len(names) + len(predictors.unused)
    event = y == 1
    screen = np.concatenate(
        [rows[:: 1 + len(rows) // _SCREEN] for rows in map(np.flatnonzero, (event, ~event))]
    )

    def stop(name: str, how: str, auc: float) -> None:
        found = f"'{name}' gives the outcome away by its {how} (AUC {auc:.3f} on its own)"
        if name in kept:
            findings.notes.append(f"{found}, and is kept as the config asks.")
            return
        findings.problem(
            f"{found}. If it was not known at the time of prediction, list it under `drop`; otherwise under "
            "`keep`.",
            Remedy("drop", name, f"gives the outcome away by its {how} (AUC {auc:.3f})"),
        )

    blank = np.isnan(predictors.x)
    partial = []
    unused = [(values.name, values.blank) for values in predictors.unused]
    for at, (name, rows) in enumerate([*zip(names, blank.T, strict=True), *unused]):
        if rows.any() and not rows.all():
            auc = 0.5 + abs(rows[event].mean() - rows[~event].mean()) / 2
            if auc >= STOP_BLANKS and _beyond_luck(event, tried):
                stop(name, "blanks", auc)
                continue
            if at < len(names) and (found := _partial_leak(rows, event, tried)):
                partial.append(f"'{name}' ({found})")
        if at >= len(names):
            continue
        cells, nominal = predictors.x[:, at], predictors.columns[at].kind == "nominal"
        if _separation(cells[screen], event[screen], nominal) < 0.9 or not _beyond_luck(event[~rows], tried):
            continue
        auc = _separation(cells, event, nominal)
        if auc >= STOP_VALUES and min((~rows)[event].mean(), (~rows)[~event].mean()) >= WHOLE_COHORT:
            stop(name, "values", auc)
        elif auc >= NOTE_VALUES:
            findings.notes.append(
                f"'{name}' alone has an AUC of {auc:.3f} where it is filled. Make sure that it was known at "
                "the time of prediction."
            )
    _note_blanks(names, blank, event, partial, findings)


def _beyond_luck(event: NDArray[np.bool_], columns: int) -> bool:
    """Whether the events can be placed in too many ways for one of so many columns to hit the right one."""
    rows, events = len(event), int(event.sum())
    return lgamma(rows + 1) - lgamma(events + 1) - lgamma(rows - events + 1) >= log(10_000 * columns)


def _separation(cells: NDArray[np.float64], event: NDArray[np.bool_], nominal: bool) -> float:
    """The AUC of a column on its filled rows: in either direction, or by the event rate of each code."""
    filled = ~np.isnan(cells)
    cells, event = cells[filled], event[filled]
    if event.all() or not event.any():
        return 0.5
    by_order = 0.5 + abs(ranking.auc(event, cells) - 0.5)
    distinct = np.unique(cells)
    if len(distinct) == 2 or (len(distinct) > FEW_CODES and not nominal):
        return by_order
    codes = distinct.searchsorted(cells)
    # Each row is left out of its own code's rate, or rare codes would separate anything.
    rates = (np.bincount(codes, event)[codes] - event + event.mean()) / np.bincount(codes)[codes]
    return max(by_order, ranking.auc(event, rates))


def _partial_leak(blank: NDArray[np.bool_], event: NDArray[np.bool_], columns: int) -> str | None:
    """Where one outcome all but vanishes from a column's blank rows, or from its filled ones."""
    for rows, state in ((blank, "blank"), (~blank, "filled")):
        count, events = int(rows.sum()), int(event[rows].sum())
        sides = (count - events, 1 - event.mean(), "have"), (events, event.mean(), "lack")
        for found, usual, verb in sides:
            share = found / count
            if share > usual / 8:
                continue
            # Chernoff's bound on the chance of so few.
            divergence = (1 - share) * log((1 - share) / (1 - usual)) + (share and share * log(share / usual))
            if count * divergence >= log(200 * columns):
                # The note reaches the report, which gives no count under 5.
                these = f"{count:,}" if count >= 5 else "its few"
                return f"most or all of {these} {state} rows {verb} the event"
    return None


def _note_blanks(
    names: list[str],
    blank: NDArray[np.bool_],
    event: NDArray[np.bool_],
    partial: list[str],
    findings: Findings,
) -> None:
    gaps = abs(blank[event].mean(axis=0) - blank[~event].mean(axis=0))
    blank = blank[:, blank.any(axis=0)]
    if not blank.size or min(event.sum(), (~event).sum()) < 5:
        return
    auc = _auc_of_blanks(blank, event)
    if partial:
        findings.notes.append(f"Blanks partly give the outcome away in {listing(partial, 6, quote=False)}.")
    luck = 0.5 + 3 * np.sqrt(len(event) / (12 * event.sum() * (~event).sum()))  # three standard errors
    if partial or auc >= max(NOTE_BLANKS, luck):
        most = [names[at] for at in np.argsort(-gaps, kind="stable")[:3] if 2 * gaps[at] >= gaps.max()]
        findings.notes.append(
            f"Missingness alone predicts the outcome with an AUC of {auc:.2f}. It differs most by outcome in "
            f"{listing(most)}. Models see imputed values, not blanks, but can still recognise an imputed "
            "value."
        )


def _auc_of_blanks(blank: NDArray[np.bool_], event: NDArray[np.bool_]) -> float:
    """Naive Bayes on which cells are blank, in five folds."""
    fold = np.where(event, np.cumsum(event), np.cumsum(~event)) % 5
    aucs = []
    for test in (fold == each for each in range(5)):
        rates = [
            (blank[~test & rows].sum(axis=0) + 0.5) / ((~test & rows).sum() + 1) for rows in (event, ~event)
        ]
        weights = np.log(rates[0] / (1 - rates[0])) - np.log(rates[1] / (1 - rates[1]))
        aucs.append(ranking.auc(event[test], (blank[test] * weights).sum(axis=1)))
    return float(np.mean(aucs))

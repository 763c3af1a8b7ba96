"""Did selection help, and is it stable?"""

from collections.abc import Iterable, Sequence

import numpy as np

from cohortbench.analysis.answers import Kept, SelectionEffects, SelectorEffect, Unanswered
from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.candidates import NONE, Candidate
from cohortbench.analysis.pairing import adjusted, controls, mean_auc, models_by_method, paired, pairs_of
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Flags
from cohortbench.cohorts.cohort import Column
from cohortbench.store.records import FoldRecord

Folds = Sequence[FoldRecord]


def judge_selection(
    comparison: Comparison, picks: Sequence[Candidate], assessment: Assessment
) -> SelectionEffects | Unanswered:
    selectors = models_by_method(comparison.cells, "selector")
    if not selectors.keys() - {NONE}:
        return Unanswered("No scored model has a selector.")
    without, columns = controls(comparison, "selector"), comparison.cohort.columns
    pairs = {label: pairs_of(models, without) for label, models in selectors.items() if label != NONE}
    against_none = adjusted(
        {
            label: paired(
                assessment, AUC, *(mean_auc(assessment, cells)[0] for cells in zip(*found, strict=True))
            )
            for label, found in pairs.items()
            if found
        }
    )
    shared = sorted(set.intersection(*map(set, selectors.values())))
    # One training set, as with several external cohorts, is one selection.
    fits = list({split.training: at for at, split in enumerate(comparison.splits.outer)}.values())
    effects = []
    for label, models in selectors.items():
        # A search that uses the cell's own classifier selects anew for each.
        distinct = list({model.cell.selection_recipe: model for model in models.values()}.values())
        auc = mean_auc(assessment, [models[each] for each in shared])[0] if shared else None
        effects.append(
            SelectorEffect(
                selector=label,
                name=distinct[0].cell.selector.name,
                kept=_kept(([model.record.folds[at] for at in fits] for model in distinct), columns),
                auc=assessment.auc_interval(auc) if auc else None,
                pairs=len(pairs.get(label, ())),
                against_none=against_none.get(label),
            )
        )
    notes = []
    if len(against_none) < len(pairs):
        notes.append("Some selectors have no twin that keeps every column. Add `none` to `selectors`.")
    if not shared:
        notes.append("The selectors have no classifier and resampling in common, so have no mean AUC.")
    if len(fits) > 1:
        notes.append("Training sets overlap, so selections agree more than those of new cohorts would.")
    winner = _kept([[picks[at].record.folds[at] for at in fits]], columns) if picks else None
    return SelectionEffects(tuple(effects), winner, tuple(notes))


def stability(kept: Flags) -> float | Unanswered:
    """The index of Nogueira, Sechidis and Brown (2018), from a table of training sets by columns."""
    if len(kept) < 2:
        return Unanswered("There is only one training set.")
    if kept.all():
        return Unanswered("Every column is always kept.")
    if not kept.any():
        return Unanswered("No column is kept as it is.")
    return float(1 - kept.var(axis=0, ddof=1).mean() / (kept.mean() * (1 - kept.mean())))


def _kept(selections: Iterable[Folds], columns: Sequence[Column]) -> Kept:
    """Means over `selections`, each of which has a fold for every training set."""
    names, shown = [column.name for column in columns], [column.shown for column in columns]
    shown = shown if len(set(shown)) == len(shown) else names
    shares, counts, indices = [], [], []
    for folds in selections:
        counts += [fold.feature_count for fold in folds]
        # Components mix the predictors, which is neither keeping nor dropping them.
        chosen = [
            set(kept)
            for fold in folds
            if len(kept := names if fold.features == "all" else fold.features) == fold.feature_count
        ]
        if chosen:
            table = np.array([[name in each for name in names] for each in chosen])
            shares.append(table.mean(axis=0))
            indices.append(stability(table))
    if not shares:
        return Kept((), float(np.mean(counts)), Unanswered("It makes components, and chooses no column."))
    known = [index for index in indices if isinstance(index, float)]
    return Kept(
        tuple(sorted(zip(shown, np.mean(shares, axis=0).tolist(), strict=True), key=lambda each: -each[1])),
        float(np.mean(counts)),
        float(np.mean(known)) if known else indices[0],
    )

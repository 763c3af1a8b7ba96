"""The part of the methods paragraph that says how patients were split, and what each step learned from."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from cohortbench.analysis.results import Comparison
from cohortbench.config.protocol import Validation
from cohortbench.plan.studies import Study
from cohortbench.report.text.names import method_names
from cohortbench.report.text.wording import in_words
from cohortbench.words import counted

IMPUTATION = {
    "draw": "Missing values were drawn at random from a Gaussian copula of the training rows' predictors, "
    "without the outcome, and each prediction was averaged over 8 draws.",
    "median": "Missing numbers were filled with the training rows' median, and categories with their mode.",
    "mean": "Missing numbers were filled with the training rows' mean, and categories with their mode.",
    "mode": "Missing values were filled with the mode of the training rows.",
    "none": "Missing values were handed to the methods that take them, and filled from the training rows for "
    "the others.",
}
NO_LEAK = "Imputation, selection, resampling, scaling and any tuning were fitted to training rows alone."


def protocol_sentences(study: Study, comparisons: Sequence[Comparison]) -> Iterator[str]:
    cohort, seed = comparisons[0].cohort, comparisons[0].part.protocol.validation.seed
    leak_free = [each for each in comparisons if not each.part.protocol.as_published]
    if study.design:
        yield f"The seed was {seed}. Leak-free figures are from {_schemes(leak_free)}."
    else:
        yield f"All pipelines shared the same splits: {_schemes(leak_free)}, with seed {seed}."
    if cohort.groups is not None:
        yield "Rows of one group stayed on one side of every split."
    if np.isnan(cohort.x).any():
        yield from dict.fromkeys(IMPUTATION[each.part.protocol.impute] for each in leak_free)
    else:
        yield "No predictor had missing values."
    yield NO_LEAK
    yield from _reruns(study, [each for each in comparisons if each not in leak_free])


def _reruns(study: Study, reruns: Sequence[Comparison]) -> Iterator[str]:
    if reruns:
        yield f"The paper's own protocol was rerun with {_schemes(reruns)}."
    if once := [each for each in reruns if each.part.protocol.selects_once]:
        others = (cell.cell.classifier for each in reruns if each not in once for cell in each.cells)
        spared = in_words(method_names(study).listed(others))
        yield (
            f"In the rerun{f', except for {spared}' * bool(spared)}, any imputation and feature selection "
            "were fitted once to all rows, test rows included."
        )
    for each in reruns:
        flaws = each.part.protocol.as_published
        shares = [fold.training_prevalence for cell in each.scored for fold in cell.record.folds]
        if flaws and flaws.thin and shares:
            yield (
                f"Its training events were dropped at random, aiming at {100 * flaws.thin.share:.3g}% of the "
                f"training rows but keeping at least {flaws.thin.at_least}, which left {fmean(shares):.1%}."
            )


def _schemes(comparisons: Sequence[Comparison]) -> str:
    texts = list(dict.fromkeys(map(_scheme, comparisons)))
    return texts[0] if len(texts) == 1 else f"the following, by table: {'; '.join(texts)}"


def _scheme(comparison: Comparison) -> str:
    flaws, by = comparison.part.protocol.as_published, comparison.part.protocol.validation
    if flaws and flaws.score_on_training_rows:
        return "one fit, scored on its own training rows"
    if flaws and by.nested:
        return f"{by.folds}-fold cross-validation in the training part of {_splits(by)}"
    return _splits(by)


def _splits(by: Validation) -> str:
    stratified = "stratified " * by.stratify
    if by.holdout:
        splits = counted(by.repeats, f"{stratified}random split")
        return f"{splits} holding out {100 * by.holdout:.3g}% of patients"
    if by.site:
        return f"each value of {by.site} left out in turn"
    if by.time:
        start = f"{by.time.start:.12g}" if isinstance(by.time.start, float) else by.time.start
        return f"training on rows with {by.time.column} before {start} and testing on the rest"
    if by.rows:
        return f"training and testing on rows set apart by {by.rows.column}"
    if by.external:
        return "training on the development cohort and testing on the external data"
    repeats = f"{by.repeats:,} repeats of " * (by.repeats > 1)
    return f"{repeats}{stratified}{by.folds}-fold cross-validation"

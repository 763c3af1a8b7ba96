"""The methods paragraph, for a TRIPOD+AI report, from the cells that were really computed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cohortbench.analysis.answers import (
    Recommended,
    ResamplingEffects,
    Risks,
    Rivals,
    SelectionEffects,
    Winner,
)
from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.analysis.verdict import Verdict
from cohortbench.config.protocol import Protocol, Validation
from cohortbench.config.sections import StudyEntry
from cohortbench.report.text.estimates import cohort_facts, risk_effects, score_name
from cohortbench.report.text.model import challenger_name, cut_off_text, model_name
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
LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "numba": "Numba",
    "sklearn": "scikit-learn",
    "xgboost": "XGBoost",
}
NAMED = 20


def methods_paragraphs(results: StudyResults, verdicts: Sequence[Verdict]) -> list[str]:
    """One paragraph; a design has one more for each of its parts."""
    study = results.study
    data = [_data(each) for each in {each.dataset: each for each in results.comparisons}.values()]
    parts = []
    for part in study.parts:
        comparisons = [each for each in results.comparisons if each.part is part]
        label = [f"Part {part.name} ({part.protocol.label})."] if study.design else []
        parts.append([*label, *_pipelines(comparisons), *_protocol(part.protocol, comparisons)])
    if study.design:
        origin = f"The analysis reruns this paper, at {study.settings.effort} effort: {study.design.citation}"
        origin = origin.rstrip(". \n") + "."
        return [" ".join(each) for each in ([origin, *data, *_software(results)], *parts)]
    return [
        " ".join([*data, *parts[0], *dict.fromkeys(_analysis(verdicts, study.settings)), *_software(results)])
    ]


def _data(comparison: Comparison) -> str:
    cohort, cohort_spec = comparison.cohort, comparison.cohort_spec
    settings = cohort_spec.source.settings
    codes = sorted(set(cohort.outcome_values.codes[cohort.y == 1].tolist()) - {-1})
    values = (
        map(str, settings.positive or [1])
        if cohort.horizon
        else (cohort.outcome_values.names[code] for code in codes)
    )
    sources = [f"{source.name} (data hash {source.data_digest[:12]})" for source in cohort_spec.sources]
    who = f"The cohort{'s' * bool(cohort_spec.external)} {in_words(sources)}"
    said = [
        f"{who} had {cohort_facts(comparison)}; the event was {cohort.outcome_name} = {' or '.join(values)}."
    ]
    if cohort.exclusions:
        left_out = (f"{counted(count, 'row')} {which}" for count, which in cohort.exclusions)
        said.append(f"Before that, we excluded {in_words(left_out)}.")
    if settings.competing:
        said.append(
            f"Competing events were {cohort.outcome_name} = {' or '.join(map(str, settings.competing))}."
        )
    if not cohort.outcome.known.all():
        strata = any(split.weights.strata.any() for split in comparison.splits.outer if split.weights)
        said.append(
            "Censoring was allowed for by inverse-probability-of-censoring weights from the Kaplan-Meier "
            f"estimator{', in strata found by log-rank tests' * strata}, within the training rows for "
            "fitting and within each test cohort for scoring. Observed risks are "
            f"{'Aalen-Johansen' if settings.competing else 'Kaplan-Meier'} estimates."
        )
    return " ".join(said)


def _pipelines(comparisons: Sequence[Comparison]) -> Iterator[str]:
    cells = [each for comparison in comparisons for each in comparison.cells]
    selectors, classifiers, resampling = (
        in_words(dict.fromkeys(each.cell.choices[axis].label for each in cells), NAMED) for axis in range(3)
    )
    count = counted(len(comparisons[0].cells), "pipeline") + " on each cohort" * (len(comparisons) > 1)
    yield (
        f"We ran {count}, made of feature selection ({selectors}), imbalance handling ({resampling}) and a "
        f"classifier ({classifiers})."
    )
    statuses = Counter(each.record.status for each in cells)
    if statuses["ok"] < len(cells):
        yield (
            f"Of {counted(len(cells), 'run')}, {statuses['skipped']:,} did not apply and "
            f"{statuses['failed']:,} "
            "failed; these have no score."
        )


def _protocol(protocol: Protocol, comparisons: Sequence[Comparison]) -> Iterator[str]:
    flaws = protocol.as_published
    if flaws and flaws.score_on_training_rows:
        yield (
            "As published, each pipeline was scored on its own training rows (seed "
            f"{protocol.validation.seed})."
        )
    else:
        yield (
            f"All pipelines shared the same splits: {_scheme(protocol.validation)}, with seed "
            f"{protocol.validation.seed}."
        )
    if grouped := [each.dataset for each in comparisons if each.cohort.groups is not None]:
        yield f"In {in_words(grouped)}, rows of one group stayed on one side of every split."
    if protocol.selects_once:
        yield (
            "As published, imputation and feature selection were fitted once to all rows, test rows included."
        )
    else:
        yield IMPUTATION[protocol.impute]
    if flaws and flaws.thin:
        yield (
            "As published, training events were dropped at random, down to "
            f"{flaws.thin.share:.0%} of the rows."
        )
    if not flaws:
        yield "Imputation, selection, resampling, scaling and any tuning were fitted to training rows alone."


def _scheme(by: Validation) -> str:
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
        return f"training on one cohort and testing on the external {in_words(by.external)}"
    return f"{counted(by.repeats, 'repeat')} of {stratified}{by.folds}-fold cross-validation"


def _analysis(verdicts: Sequence[Verdict], study: StudyEntry) -> Iterator[str]:
    """Only what some cohort's verdict holds is described."""
    for verdict in verdicts:
        winner, name = verdict.winner, score_name(verdict.metric)
        if isinstance(winner, Winner):
            yield from _choice(winner, name)
        if names := in_words(rival.name for rival in verdict.every_rival if not rival.is_winner):
            yield f"Its AUC was compared with that of {names} by paired tests, with Holm's adjustment."
        if isinstance(verdict.rivals, Rivals) and verdict.rivals.simpler:
            margin = verdict.rivals.margin
            yield f"Simpler pipelines were tested for non-inferiority, at a margin of {margin:g} AUC."
        if isinstance(verdict.resampling, ResamplingEffects):
            yield "Resampled pipelines were compared with the same pipelines without resampling."
            if risk_effects(verdict.resampling):
                yield "For costs, both had the same cut-off, after correcting for the changed prevalence."
        effects = verdict.selection.effects if isinstance(verdict.selection, SelectionEffects) else ()
        if any(isinstance(each.kept.stability, float) for each in effects):
            yield "The stability of selection was measured by Nogueira's index."
        if isinstance(verdict.risks, Risks):
            yield (
                "The nested risks were assessed by calibration intercept, slope and curve, and "
                "by net benefit."
            )
        if isinstance(verdict.model, Recommended):
            yield from _recommendation(verdict.dataset, verdict.model, study)


def _recommendation(dataset: str, model: Recommended, study: StudyEntry) -> Iterator[str]:
    first = model.challenges[0].against if model.challenges else model.cell
    kind = "Cox" if first.uses_follow_up else "logistic"
    yield f"The default model was a {kind} regression with smooth effects, shrunk by their Bayesian evidence."
    if model.challenges:
        yield (
            "It was replaced by "
            f"{in_words(dict.fromkeys(map(challenger_name, model.challenges))).replace(' and ', ' or ')}, "
            f"after any logistic recalibration, only if that was better by {score_name(model.judged_by)} in "
            "held-out rows (one-sided paired test at 5%, with Bonferroni's correction for the pipelines "
            "searched)."
        )
    yield (
        f"The risk cut-off was {cut_off_text(study)}. All of this was repeated within each training set, and "
        "assessed on its test rows by AUC, log loss, Brier score, calibration, net benefit and the error "
        "rates at the cut-off."
    )
    yield f"For {dataset}, the final model was {model_name(model.cell)}."


def _choice(winner: Winner, metric: str) -> Iterator[str]:
    if winner.candidates > 1 and winner.auc:
        yield (
            f"The best pipeline was chosen by {metric}. To estimate its performance, the choice was made by "
            "cross-validation within each training set and scored on that split's test rows "
            "(nested selection)."
        )
    elif winner.candidates > 1:
        yield f"The best pipeline was chosen by {metric}; no unbiased estimate of its performance was made."
    if winner.score and winner.score_method != winner.method:
        yield f"The 95% interval of its {metric} is from the {winner.score_method} method."
    if winner.auc:
        yield f"The 95% interval of its AUC is from the {winner.method} method."


def _software(results: StudyResults) -> list[str]:
    used = {
        pair for each in results.comparisons for cell in each.cells for pair in cell.record.versions.items()
    }
    known = sorted((name != "cohortbench", name, version) for name, version in used if version)
    return [
        "The software was "
        f"{in_words(f'{LIBRARIES.get(name, name)} {version}' for _, name, version in known)}."
    ]

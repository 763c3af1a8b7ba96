"""The methods paragraph of one cohort, for a TRIPOD+AI report, from the cells that were really computed."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from cohortbench.analysis.results import Comparison
from cohortbench.analysis.verdict import Verdict
from cohortbench.plan.studies import Study
from cohortbench.report.codebook import codebook
from cohortbench.report.text.estimates import cohort_facts
from cohortbench.report.text.methods_analysis import analysis_sentences
from cohortbench.report.text.methods_protocol import protocol_sentences
from cohortbench.report.text.names import method_names
from cohortbench.report.text.wording import in_words
from cohortbench.words import counted

LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "numba": "Numba",
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "xgboost": "XGBoost",
    "jax": "JAX",
}
NAMED = 20  # methods on one axis
NAMED_COLUMNS = 5  # left out for one reason


def methods_paragraph(study: Study, comparisons: Sequence[Comparison], verdict: Verdict | None) -> str:
    """Plain text. `comparisons` are one cohort's, one for each part of the study. A design has no verdict."""
    sentences = [
        *_origin(study),
        *_patients(comparisons[0]),
        *_censoring(comparisons[0]),
        *_pipelines(study, comparisons),
        *protocol_sentences(study, comparisons),
        *(analysis_sentences(verdict, study.settings) if verdict else ()),
        _software(comparisons),
    ]
    return " ".join(sentences).replace("`", "")


def _origin(study: Study) -> Iterator[str]:
    if study.design:
        citation = study.design.citation.rstrip(". \n")
        yield f"We reran this paper's analysis, at {study.settings.effort} effort: {citation}."


def _patients(comparison: Comparison) -> Iterator[str]:
    cohort, spec = comparison.cohort, comparison.cohort_spec
    who = f"The cohort ({spec.source.title})"
    if spec.external:
        others = in_words(source.title for source in spec.external)
        who = f"The development cohort ({spec.source.title}) and the external data ({others}) together"
    yield f"{who} had {cohort_facts(comparison)}."
    yield f"The event was {_event(comparison)}."
    if competing := spec.source.settings.competing:
        yield f"Competing events were {cohort.outcome_name} = {' or '.join(map(str, competing))}."
    if cohort.exclusions:
        rows = (f"{counted(count, 'row')} {which}" for count, which in cohort.exclusions)
        yield f"Before that, we excluded {in_words(rows)}."
    by_reason: dict[str, list[str]] = {}
    for column, reason in cohort.left_out.items():
        by_reason.setdefault(reason.replace("listed under `drop`", "by choice"), []).append(column)
    if by_reason:
        columns = (f"{in_words(names, NAMED_COLUMNS)} ({reason})" for reason, names in by_reason.items())
        yield f"Not used as predictors: {'; '.join(columns)}."


def _event(comparison: Comparison) -> str:
    cohort, source = comparison.cohort, comparison.cohort_spec.source
    words, settings = codebook(source).event, source.settings
    if words or cohort.horizon:
        values = list(map(str, settings.positive or [1]))
    else:
        # An external cohort may spell the outcome otherwise.
        codes = cohort.outcome_values.codes[cohort.own_rows][cohort.y[cohort.own_rows] == 1]
        values = [cohort.outcome_values.names[code] for code in np.unique(codes[codes >= 0])]
    coded = f"{cohort.outcome_name} = {in_words(values, last='or')}"
    words = settings.labels.get(cohort.outcome_name, words)
    return f"{words} ({coded})" if words else coded


def _censoring(comparison: Comparison) -> Iterator[str]:
    if not comparison.cohort.outcome.known.all():
        strata = any(split.weights.strata.any() for split in comparison.splits.outer if split.weights)
        competing = comparison.cohort_spec.source.settings.competing
        yield (
            "Censoring was allowed for by inverse-probability-of-censoring weights from the Kaplan-Meier "
            f"estimator{', in strata found by log-rank tests' * strata}, within the training rows for "
            "fitting and within each test cohort for scoring. Observed risks are "
            f"{'Aalen-Johansen' if competing else 'Kaplan-Meier'} estimates."
        )


def _pipelines(study: Study, comparisons: Sequence[Comparison]) -> Iterator[str]:
    cells, names = [each for comparison in comparisons for each in comparison.cells], method_names(study)
    count = counted(len({each.label for each in cells}), "pipeline")
    yield f"We ran {count}."
    for axis, step in ((0, "Feature selection"), (2, "Imbalance handling"), (1, "Classifiers")):
        choices = [each.cell.choices[axis] for each in cells]
        if any(each.name != "none" for each in choices):
            listed = names.listed(choices)
            more = [f"and {len(listed) - NAMED:,} more"] * (len(listed) > NAMED)
            yield f"{step}: {'; '.join(listed[:NAMED] + more)}."
    statuses: Counter[str] = Counter(each.record.status for each in cells)
    lost = [
        f"{statuses[status]:,} {what}"
        for status, what in (("skipped", "did not apply"), ("failed", "failed"))
        if statuses[status]
    ]
    if lost:
        yield f"Of {counted(len(cells), 'run')}, {in_words(lost)}, and so had no score."


def _software(comparisons: Sequence[Comparison]) -> str:
    cells = (cell for each in comparisons for cell in (*each.cells, *each.companions.values()))
    used = {pair for cell in cells for pair in cell.record.versions.items()}
    known = sorted((name != "cohortbench", name, version) for name, version in used if version)
    software = in_words(f"{LIBRARIES.get(name, name)} {version}" for _, name, version in known)
    hashes = in_words(source.data_digest[:12] for source in comparisons[0].cohort_spec.sources)
    return f"The software was {software} (data hash {hashes})."

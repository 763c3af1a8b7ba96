"""Words in place of the codes of the catalogue's cohorts. Each keeps its code beside it, for configs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import yaml

from cohortbench.analysis.results import Comparison, StudyResults
from cohortbench.cohorts.cohort import Categories, Cohort, Column
from cohortbench.plan.sources import Source


@dataclass(frozen=True)
class Codebook:
    event: str = ""
    no_event: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, then code


def codebook(source: Source) -> Codebook:
    """Without whatever the user's settings have given another meaning. Empty for a user's file."""
    if source.entry is None:
        return Codebook()
    settings, usual = source.settings, source.entry.settings
    book = _codebooks()[settings.cohort or source.name]
    recoded = {name.casefold() for name in settings.recode}
    book = replace(
        book, levels={name: each for name, each in book.levels.items() if name.casefold() not in recoded}
    )
    same = (settings.outcome, settings.positive, settings.time) == (usual.outcome, usual.positive, None)
    return (
        book
        if same and str(usual.outcome).casefold() not in recoded
        else replace(book, event="", no_event="")
    )


def with_words(results: StudyResults) -> StudyResults:
    """Only names change: rows hold the positions of their levels."""
    return replace(results, comparisons=tuple(map(comparison_with_words, results.comparisons)))


@cache
def _codebooks() -> dict[str, Codebook]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    entries = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {name: Codebook(**entry) for name, entry in entries.items()}


def comparison_with_words(comparison: Comparison) -> Comparison:
    book, cohort = codebook(comparison.cohort_spec.source), comparison.cohort
    subgroups = {
        name: replace(each, names=_levels(each.names, book.levels.get(name, {})))
        for name, each in cohort.subgroups.items()
    }
    cohort = replace(
        cohort, columns=tuple(_column(each, book) for each in cohort.columns), subgroups=subgroups
    )
    if book.event:
        start = "The event is "
        notes = (
            f"{start}{book.event}: {note.removeprefix(start)}" if note.startswith(start) else note
            for note in cohort.notes
        )
        cohort = replace(cohort, outcome_values=_outcome_values(cohort, book), notes=tuple(notes))
    return replace(comparison, cohort=cohort)


def with_label(column: Column, book: Codebook) -> Column:
    words = book.columns.get(column.name, "")
    label = words if words.casefold() in ("", column.name.casefold()) else f"{words} ({column.name})"
    return replace(column, label=column.label or label)


def _column(column: Column, book: Codebook) -> Column:
    return replace(with_label(column, book), levels=_levels(column.levels, book.levels.get(column.name, {})))


def _levels(codes: tuple[str, ...], words: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(f"{words[code]} ({code})" if code in words else code for code in codes)


def _outcome_values(cohort: Cohort, book: Codebook) -> Categories:
    """An external cohort may use a code the other way round, which then stays a code."""
    values, words = cohort.outcome_values, {}
    for at, code in enumerate(values.names):
        if len(sides := set(cohort.y[values.codes == at].tolist())) == 1:
            words[code] = book.event if sides.pop() else book.no_event
    return replace(values, names=_levels(values.names, words))

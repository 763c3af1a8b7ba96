"""Masking small counts of users' patients. docs/report.md gives the rules.

Rare levels and sites were pooled when the cohort was read (`cohorts/pooling.py`). What is left are small
counts by outcome, which `protected` takes out of a verdict before any table, figure, sentence or summary is
made from it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cohortbench.analysis.answers import OverTime, Recommended, Rival, Rivals, SetScore, Winner
from cohortbench.analysis.groups import RiskGroup
from cohortbench.analysis.performance import ByOutcome, Count, Performance
from cohortbench.analysis.results import Comparison
from cohortbench.analysis.verdict import Verdict
from cohortbench.limits import FEWEST_SHOWN, count_to_mask_by

SMALL = f"<{FEWEST_SHOWN}"
MASKED = "masked"
MASKING_NOTE = (
    f"Counts under {FEWEST_SHOWN} are shown as {SMALL}. Figures that would give them away are {MASKED} too."
)


def shown_verdict(verdict: Verdict, comparison: Comparison) -> Verdict:
    return verdict if comparison.shows_counts else protected(verdict)


def protected(verdict: Verdict) -> Verdict:
    """With small counts masked, and without the scores that would give them away."""
    mask = Mask(verdict.events.test_rows, verdict.events.test_events)
    model, winner, rivals = verdict.model, verdict.winner, verdict.rivals
    if isinstance(model, Recommended):
        sites, clinical = model.sites, model.clinical
        groups = mask.groups(model.groups)
        model = replace(
            model,
            groups=groups,
            follow_up=over_time_shown(model.follow_up, groups),
            rivals=mask.rivals(model.rivals),
            sites=sites and replace(sites, each=mask.performances(sites.each)),
            subgroups=tuple(replace(each, levels=mask.performances(each.levels)) for each in model.subgroups),
            clinical=clinical
            and replace(
                clinical, calibration=tuple(mask.performances([each])[0] for each in clinical.calibration)
            ),
        )
    if isinstance(winner, Winner) and winner.test_sets:
        winner = replace(winner, test_sets=mask.set_scores(winner.test_sets), one_sided_splits=0)
    if isinstance(rivals, Rivals):
        rivals = replace(rivals, rivals=mask.rivals(rivals.rivals))
    return replace(verdict, model=model, winner=winner, rivals=rivals)


@dataclass(frozen=True)
class Mask:
    """For sets of patients within a whole whose rows and events the reader knows."""

    rows: int
    events: int

    def performances(self, sets: Sequence[Performance]) -> tuple[Performance, ...]:
        shown = self._without(sets, observed=None, expected=None, ratio=None, at_cut_off=None, curve=None)
        return tuple(_coarse(each, "auc", "slope") for each in shown)

    def groups(self, groups: Sequence[RiskGroup]) -> tuple[RiskGroup, ...]:
        return self._without(groups, observed=None)

    def rivals(self, rivals: Sequence[Rival]) -> tuple[Rival, ...]:
        return tuple(_with_counts(each, **self._counts([each])[0]) for each in rivals)

    def set_scores(self, sets: Sequence[SetScore]) -> tuple[SetScore, ...]:
        # An AUC that is absent, or a fraction of a few pairs, tells how few had one outcome.
        few = (min(_sides(int(each.rows), int(each.events), each.by_outcome)) < FEWEST_SHOWN for each in sets)
        return tuple(
            replace(each, auc=None, score=None) if small and len(sets) > 1 else _coarse(each, "auc", "score")
            for each, small in zip(self._without(sets), few, strict=True)
        )

    def _without(self, sets: Sequence[Any], **telling: None) -> tuple[Any, ...]:
        """A set whose counts are masked also loses the figures that would tell them."""
        return tuple(
            replace(each, by_outcome=None, **shown, **(telling if has_masked(shown.values()) else {}))
            for each, shown in zip(sets, self._counts(sets), strict=True)
        )

    def _counts(self, sets: Sequence[Any]) -> list[dict[str, Any]]:
        groups = [(each.rows, each.events, each.by_outcome) for each in sets]
        shown = masked_groups(groups, (self.rows, self.events))
        return [{"rows": rows, "events": events} for rows, events in shown]


def _coarse(found: Any, *names: str) -> Any:
    """An exact AUC is a fraction of the pairs of patients, and so would give masked counts away."""
    if not has_masked([found.rows, found.events]):
        return found
    known = {name: value for name in names if (value := getattr(found, name))}
    return replace(
        found, **{name: value.mapped(lambda each: round(each, 2)) for name, value in known.items()}
    )


def over_time_shown(over_time: OverTime | None, groups: Sequence[RiskGroup]) -> OverTime | None:
    """Without the curves of masked risk groups."""
    return over_time and replace(
        over_time,
        groups=tuple(
            replace(
                each,
                at_risk=tuple(SMALL if 0 < int(count) < FEWEST_SHOWN else count for count in each.at_risk),
            )
            for each, group in zip(over_time.groups, groups, strict=True)
            if group.observed
        ),
    )


def _with_counts(rival: Rival, rows: Count, events: Count) -> Rival:
    """How many patients a score can rate tells nobody's outcome, while the events among them are hidden."""
    if isinstance(rows, str) and int(rival.rows) >= FEWEST_SHOWN:
        rows, events = rival.rows, MASKED
    return replace(rival, rows=rows, events=events, by_outcome=None)


def has_masked(counts: Iterable[Count]) -> bool:
    return any(isinstance(count, str) for count in counts)


def masked(counts: Iterable[int], public: bool = False) -> list[Count]:
    """Counts whose total the reader knows. With the small ones, one large one is hidden."""
    given = [int(count) for count in counts]
    small = [at for at, count in enumerate(given) if count < FEWEST_SHOWN]
    if public or not small:
        return list(given)
    # Chosen by position: hiding the smallest or the largest would tell the reader a bound on it.
    cover = [at for at, count in enumerate(given) if count >= FEWEST_SHOWN][-1:]
    # Where the hidden total leaves little room, saying which counts are small would settle them.
    if not cover or sum(given[at] for at in small + cover) < 2 * FEWEST_SHOWN - 1:
        return [MASKED] * len(given)
    marks = dict.fromkeys(small, SMALL) | dict.fromkeys(cover, MASKED)
    return [marks.get(at, count) for at, count in enumerate(given)]


def masked_table(counts: Iterable[Iterable[int]], public: bool = False) -> list[list[Count]]:
    """Rows of a table whose column totals the reader knows, each with its own total added at the end."""
    columns = [masked(column, public) for column in zip(*counts, strict=True)]
    return [[*row, _total(row)] for row in zip(*columns, strict=True)]


def _total(row: tuple[Count, ...]) -> Count:
    shown = [count for count in row if isinstance(count, int)]
    return sum(shown) if len(shown) == len(row) else MASKED


def with_share(count: Count, total: int) -> str:
    """A count with its percentage. A masked count has no share, which would give it away."""
    if isinstance(count, str):
        return count
    return f"{count:,} ({count / total:.0%})" if total else f"{count:,}"


def _sides(rows: int, events: int, by_outcome: ByOutcome) -> tuple[int, ...]:
    """The rows with the event and without."""
    counts = events, rows - events
    return tuple(map(count_to_mask_by, counts, by_outcome or counts))


def masked_groups(
    groups: Sequence[tuple[int, int, ByOutcome]], whole: tuple[int, int]
) -> list[tuple[Count, Count]]:
    """The (rows, events) of groups within a known `whole`. Patients in no group are one more, unlisted."""
    counts = [_sides(*each) for each in groups]
    other_rows = whole[0] - sum(rows for rows, _, _ in groups)
    other_events = whole[1] - sum(events for _, events, _ in groups)
    rest = _sides(other_rows, other_events, None)
    if not any(rest) and len(counts) == 1:
        return [whole]
    table = masked_table([*counts, rest] if any(rest) else counts)
    # Another table may give a group's size, with which its events would tell its few others.
    shown = table[: len(counts)]
    return [
        (rows, MASKED if has_masked([rows]) and not has_masked([events]) else events)
        for events, _, rows in shown
    ]

"""Masking small counts in descriptions of users' patients. docs/report.md gives the rules."""

from collections.abc import Iterable

SMALLEST = 5
SMALL = f"<{SMALLEST}"
MASKED = "masked"
MASKING_NOTE = (
    f"Counts under {SMALLEST} are shown as {SMALL}. Figures that would give them away are {MASKED} too."
)

Count = int | str


def masked(counts: Iterable[int], public: bool = False) -> list[Count]:
    """Counts whose total the reader knows. With the small ones, one large one is hidden."""
    given = [int(count) for count in counts]
    small = [at for at, count in enumerate(given) if count < SMALLEST]
    if public or not small:
        return list(given)
    # Chosen by position: hiding the smallest or the largest would tell the reader a bound on it.
    cover = [at for at, count in enumerate(given) if count >= SMALLEST][-1:]
    # Where the hidden total leaves little room, saying which counts are small would settle them.
    if not cover or sum(given[at] for at in small + cover) < 2 * SMALLEST - 1:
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


def masked_groups(
    groups: Iterable[tuple[int, int]], whole: tuple[int, int], public: bool
) -> list[tuple[Count, Count]]:
    """The (rows, events) of groups within a known `whole`. Patients in no group are one more, unlisted."""
    counts = [(events, rows - events) for rows, events in groups]
    rest = whole[1] - sum(each[0] for each in counts), whole[0] - whole[1] - sum(each[1] for each in counts)
    if not any(rest) and len(counts) == 1:
        return [whole]
    table = masked_table([*counts, rest] if any(rest) else counts, public)
    return [(rows, events) for events, _, rows in table[: len(counts)]]

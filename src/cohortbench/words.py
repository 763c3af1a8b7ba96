"""Counts and lists in messages."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(values: Iterable[object], most: int = 12, *, quote: bool = True) -> str:
    """Such as `'a', 'b' and 3 more`."""
    every = list(values)
    shown = ", ".join(f"'{each}'" if quote else str(each) for each in every[:most])
    return shown + (f" and {len(every) - most:,} more" if len(every) > most else "")

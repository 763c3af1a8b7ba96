"""Text, counts and lists, fit to show."""

import re
import unicodedata
from collections.abc import Iterable

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def tidy(text: str) -> str:
    """Without control characters or outer, doubled or invisible spaces, and with accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join((text if text.isprintable() else _CONTROL.sub(" ", text)).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(values: Iterable[object], most: int = 12, *, quote: bool = True) -> str:
    """Such as `'a', 'b' and 3 more`."""
    every = list(values)
    shown = ", ".join(f"'{each}'" if quote else str(each) for each in every[:most])
    return shown + (f" and {len(every) - most:,} more" if len(every) > most else "")

"""One column as a file gives it: each cell is a number, a word or blank, whatever the format."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Categories

YES = frozenset({"yes", "true", "y", "t", "on", "1"})
NO = frozenset({"no", "false", "n", "f", "off", "0"})


def tidy(text: str) -> str:
    """Without outer, doubled, non-breaking or zero-width spaces, and with accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


def folded(text: str) -> str:
    """What two spellings of one name or word have in common."""
    return tidy(text).casefold()


def spelt(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(number)


def spellings(given: object) -> frozenset[str]:
    """The folded labels that a config value stands for. YAML reads a bare yes or true as a boolean."""
    if isinstance(given, bool):
        return YES if given else NO
    text = folded(str(given))
    try:
        return frozenset({text, spelt(float(text))})
    except ValueError:
        return frozenset({text})


def synonyms(given: object) -> frozenset[str]:
    """`spellings`, with every way to say yes or no."""
    own = spellings(given)
    return YES if own & YES else NO if own & NO else own


@dataclass(frozen=True, eq=False)
class Values:
    name: str
    numbers: NDArray[np.float64]  # NaN where the cell is blank or a word
    words: tuple[str, ...] = ()  # distinct when folded, in folded order, each in use
    codes: NDArray[np.int64] | None = None  # positions in `words`, else -1; None without words
    categorical: bool = False  # the file itself declares it a category
    verbatim: NDArray[np.object_] | None = None  # each cell as written, where that is asked for

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return np.zeros(len(self), dtype=bool) if self.codes is None else self.codes >= 0

    @cached_property
    def blank(self) -> NDArray[np.bool_]:
        return np.isnan(self.numbers) if self.codes is None else np.isnan(self.numbers) & (self.codes < 0)

    @cached_property
    def distinct(self) -> int:
        return len(self.words) + len(self._distinct_numbers())

    def _distinct_numbers(self) -> NDArray[np.float64]:
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def labels(self) -> Categories:
        """The column as categories: numbers in rising order, then words."""
        numbers = self._distinct_numbers()
        codes = np.where(np.isnan(self.numbers), -1, numbers.searchsorted(self.numbers))
        if self.codes is not None:
            codes = np.where(self.is_word, self.codes + len(numbers), codes)
        return Categories((*map(spelt, numbers.tolist()), *self.words), codes)

    def among(self, wanted: Iterable[frozenset[str]]) -> NDArray[np.bool_]:
        """Which cells have one of these spellings."""
        texts = frozenset().union(*wanted)
        found = np.isin(self.numbers, [float(text) for text in texts if _is_number(text)])
        if self.codes is None:
            return found
        return found | np.array([*(folded(word) in texts for word in self.words), False])[self.codes]

    def take(self, rows: NDArray[np.bool_]) -> "Values":
        taken = self._with(self.numbers[rows], None if self.codes is None else self.codes[rows])
        return taken if self.verbatim is None else replace(taken, verbatim=self.verbatim[rows])

    def blanked(self, rows: NDArray[np.bool_]) -> "Values":
        if not rows.any():
            return self
        codes = None if self.codes is None else np.where(rows, -1, self.codes)
        return self._with(np.where(rows, np.nan, self.numbers), codes)

    def _with(self, numbers: NDArray[np.float64], codes: NDArray[np.int64] | None) -> "Values":
        if codes is None or not (used := np.unique(codes[codes >= 0])).size:
            return replace(self, numbers=numbers, words=(), codes=None)
        words = tuple(self.words[at] for at in used.tolist())
        return replace(
            self, numbers=numbers, words=words, codes=np.where(codes < 0, -1, used.searchsorted(codes))
        )

    def text(self, row: int) -> str:
        if self.verbatim is not None:
            return (self.verbatim[row] or "").strip()
        if self.codes is not None and self.codes[row] >= 0:
            return self.words[self.codes[row]]
        return "" if self.blank[row] else spelt(float(self.numbers[row]))


def _is_number(text: str) -> bool:
    try:
        return spelt(float(text)) == text
    except ValueError:
        return False

"""One column as a file gives it: each cell is a number, a word or blank, whatever the format."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Categories
from cohortbench.words import tidy

PADDED = re.compile(r"0\d")  # starts a code such as 042, which is not the number 42
YES = frozenset({"yes", "true", "y", "t", "on", "1"})
NO = frozenset({"no", "false", "n", "f", "off", "0"})
_DIGITS = frozenset({"0", "1"})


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
        return frozenset({text} if PADDED.match(text) else {text, spelt(float(text))})
    except ValueError:
        return frozenset({text})


def synonyms(given: object) -> frozenset[str]:
    """`spellings`, with every way to say yes or no."""
    own = spellings(given)
    return YES if own & YES else NO if own & NO else own


@dataclass(frozen=True)
class DecimalMark:
    """How a file writes numbers. What does not fit stays a word, and so is reported."""

    decimal: str | None  # None: nothing in the file says whether 1.234 is about one or about a thousand
    stated: bool = False  # by the user, so thousands separators can be trusted too

    @property
    def thousands(self) -> str:
        return r"[.' ]" if self.decimal == "," else r"[,' ]"


@dataclass(frozen=True, eq=False)
class Values:
    name: str
    numbers: NDArray[np.float64]  # NaN where the cell is blank or a word
    words: tuple[str, ...] = ()  # distinct when folded, in folded order, each in use
    codes: NDArray[np.int64] | None = None  # positions in `words`, else -1; None without words
    categorical: bool = False  # the file itself declares it a category
    verbatim: NDArray[np.object_] | None = None  # each cell as written, where that is asked for
    file_codes: Mapping[str, str] = field(default_factory=dict)  # the file's own code: the label in its place
    label: str = ""  # the file's description of the column
    unfit: str = ""  # why the file itself shows that it is no predictor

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
        return len(self.words) + len(self.tally[0])

    @cached_property
    def tally(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The distinct numbers, rising, and how often each occurs."""
        return np.unique(self.numbers[~np.isnan(self.numbers)], return_counts=True)

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.tally[0] == np.floor(self.tally[0])).all())

    @cached_property
    def labels(self) -> Categories:
        """The column as categories: numbers in rising order, then words."""
        numbers = self.tally[0]
        codes = np.where(np.isnan(self.numbers), -1, numbers.searchsorted(self.numbers))
        if self.codes is not None:
            codes = np.where(self.is_word, self.codes + len(numbers), codes)
        return Categories((*map(spelt, numbers.tolist()), *self.words), codes)

    def among(self, given: Iterable[object], *, or_synonyms: bool = False) -> NDArray[np.bool_]:
        """Which cells have one of these config values."""
        texts = frozenset().union(*(self.meant_by(each, or_synonyms) for each in given))
        found = np.isin(self.numbers, [float(text) for text in texts if is_numeral(text)])
        if self.codes is None:
            return found
        return found | np.array([*(folded(word) in texts for word in self.words), False])[self.codes]

    def meant_by(self, given: object, or_synonyms: bool = False) -> frozenset[str]:
        """The folded labels that a config value stands for. 1 is yes only where the file does not say."""
        literal = frozenset() if isinstance(given, bool) else spellings(given)
        if labelled := {folded(self.file_codes[text]) for text in literal if text in self.file_codes}:
            return literal if literal & set(map(folded, self.file_codes.values())) else frozenset(labelled)
        others = synonyms(given) if or_synonyms else spellings(given)
        if others <= literal:
            return literal
        if self.file_codes or ((self.numbers == 2).any() and not (self.numbers == 0).any()):
            return literal if literal & _DIGITS else others - _DIGITS
        return others

    def take(self, rows: NDArray[np.bool_] | NDArray[np.int64]) -> "Values":
        taken = self._with(self.numbers[rows], None if self.codes is None else self.codes[rows])
        return taken if self.verbatim is None else replace(taken, verbatim=self.verbatim[rows])

    def reworded(self, changes: Mapping[str, str | float]) -> "Values":
        """With some words replaced by other words, or by numbers. NaN makes a word blank."""
        if self.codes is None or not changes:
            return self
        new = [changes.get(word, word) for word in self.words]
        distinct = {folded(each): each for each in new if isinstance(each, str)}
        place = {key: at for at, key in enumerate(sorted(distinct))}
        codes = np.array([*(place[folded(each)] if isinstance(each, str) else -1 for each in new), -1])
        numbers = np.array([*(np.nan if isinstance(each, str) else each for each in new), np.nan])
        renamed = {
            code: each if isinstance(each := changes.get(word, word), str) else spelt(each)
            for code, word in self.file_codes.items()
        }
        words = replace(self, words=tuple(distinct[key] for key in place), file_codes=renamed)
        return words._with(np.where(self.is_word, numbers[self.codes], self.numbers), codes[self.codes])

    def assigned(self, rows: NDArray[np.bool_], value: str | float) -> "Values":
        codes = np.where(rows, len(self.words), -1 if self.codes is None else self.codes)
        marked = replace(
            self, numbers=np.where(rows, np.nan, self.numbers), words=(*self.words, ""), codes=codes
        )
        return marked.reworded({"": value})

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


def is_numeral(text: str) -> bool:
    """Whether it is a number as `spelt` writes one, which 042 and 1.50 are not."""
    try:
        return spelt(float(text)) == text
    except ValueError:
        return False

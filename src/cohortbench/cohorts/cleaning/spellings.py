"""One value that a column spells in several ways."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from cohortbench.cohorts.values import Values, folded
from cohortbench.limits import FEWEST_SHOWN

MOST_COMPARED = 1000  # words; a column with more holds text or IDs
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1"), "yes"),
    **dict.fromkeys(("no", "n", "false", "0"), "no"),
}
_TRUTH = {"t": "yes", "f": "no"}
_SEXES = {"m": "male", "f": "female"}


def meanings(texts: Sequence[str]) -> list[str]:
    """Equal for the texts of one column that surely mean the same."""
    keys = [folded(text).rstrip(".,;:") or text for text in texts]
    keys = [
        re.sub(r"[ _-]", "", key) if re.fullmatch(r"[^\W\d_]{2,}([ _-][^\W\d_]{2,})+", key) else key
        for key in keys
    ]
    present = set(keys)
    same = {
        key: word
        for key, word in _ANSWERS.items()
        if present <= {*_ANSWERS, *_TRUTH} or (key.isalpha() and (len(key) > 1 or {"yes", "no"} <= present))
    }
    same |= _TRUTH if present <= {*_ANSWERS, *_TRUTH} and present & {"t", "true", "false"} else {}
    same |= _SEXES if present & set(_SEXES.values()) else {}
    return [same.get(key, key) for key in keys]


def unified(values: Values) -> Values:
    """With each meaning in its commonest spelling."""
    if not 0 < len(values.words) <= MOST_COMPARED:
        return values
    plain = values.distinct - len(values.words) > 2
    names = values.words if plain else values.labels.names
    keys = meanings([*names, *["2"] * plain])[: len(names)]  # among other numbers, 0 and 1 are no answers
    if len(set(keys)) == len(keys):
        return values
    counts = {name: int(values.among([name]).sum()) for name in names}
    ranked = sorted(
        zip(names, keys, strict=True), key=lambda each: (each[0] not in values.words, -counts[each[0]])
    )
    usual = {key: name for name, key in reversed(ranked)}
    for name, key in ranked:
        if name != usual[key]:
            is_word = name in values.words
            values = (
                values.reworded({name: usual[key]})
                if is_word
                else values.assigned(values.among([name]), usual[key])
            )
    return values


def doubtful_pairs(values: Values) -> list[tuple[str, str]]:
    """Levels that may be another one: its start, or a rare slip of the keyboard. Each is (odd, usual)."""
    if values.codes is None or values.file_codes or not 2 < values.distinct <= 30:
        return []
    counts = dict(zip(values.words, np.bincount(values.codes[values.is_word]).tolist(), strict=True))
    pairs, shortened = [], []
    for (odd, short), (usual, full) in permutations([(word, folded(word)) for word in values.words], 2):
        if not (short.isalpha() and full.isalpha() and len(full) >= 4):
            continue
        rare = counts[odd] < FEWEST_SHOWN <= counts[usual]
        if (full.startswith(short) and (len(short) == 1 or rare)) or (rare and _one_slip(short, full)):
            pairs.append((odd, usual))
        elif full.startswith(short) and len(short) >= 3:
            shortened.append((odd, usual))
    # One word may start another by chance, but hardly two, as in pos, positive, neg and negative.
    return pairs + shortened * (len(dict(shortened)) > 1)


def _one_slip(one: str, other: str) -> bool:
    """A letter added, dropped, changed or swapped, though not the first."""
    same = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return one[0] == other[0] and same >= max(len(one), len(other)) - 1

"""Text in a column of numbers."""

import re

from cohortbench.cohorts.findings import ProblemError, Remedy
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import PADDED, Values
from cohortbench.words import counted

SEPARATED = re.compile(r"[+-]?\d+([.,' ]\d+)+")
FEW = 12
MOST_LISTED = 20  # words that `init` writes under `missing`
STRAY_SHARE = 0.1  # of the cells, up to which any text is better read as missing than the column lost


def stray_words(values: Values, records: Records) -> ProblemError:
    name, count, filled = values.name, int(values.is_word.sum()), int((~values.blank).sum())
    fixes = f"Correct them in the file, list them under `missing`, or `drop` '{name}'."
    separated, padded = (
        any(map(pattern, values.words[:100])) for pattern in (SEPARATED.fullmatch, PADDED.match)
    )
    if padded:
        fixes = "They start with a zero, as codes do. List the column under `numeric` or `nominal`."
    elif separated:
        fixes = (
            f'If commas or points separate decimals or thousands, set `decimal` to "," or ".". Or: {fixes}'
        )
    elif values.distinct <= FEW:
        fixes += " If the values are categories, list it under `nominal` or `ordinal`."
    cells, examples = counted(count, "cell"), records.examples(values, values.is_word)
    # A stage of 3a among 1 to 4 is a category, and no slip.
    wordy = not any(re.search(r"\d", word) for word in values.words[: MOST_LISTED + 1])
    few = 2 * count <= filled if wordy else count <= STRAY_SHARE * filled and values.distinct > FEW
    if few and len(values.words) <= MOST_LISTED and not separated and not padded:
        remedy = Remedy("missing", name, f"text in {cells} of a column of numbers", values.words)
    else:
        remedy = Remedy("drop", name, f"numbers with text in {cells}: {examples}. {fixes}")
    return ProblemError(
        f"'{name}' holds numbers, but {cells} cannot be read as one: {examples}. {fixes}", remedy
    )

"""Measuring and wrapping text before it is drawn, which spares matplotlib's slow layout engines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, get_font

from cohortbench.report.figures.style import FONT, FONT_SIZE

FOREIGN_WIDTH = 1.2  # ems to allow for a letter that the font lacks
# Where a line may break, best first: between words or before a method's options, inside a name, anywhere.
_BREAKS = (r"(?<= )|(?=\()", r"(?<=[=_,/-])", r"")
_BLANKS = re.compile(r"[\s\x00-\x1f\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Line breaks, and characters that XML forbids, become spaces."""
    return _BLANKS.sub(" ", text).strip()


def widest(texts: Iterable[str], size: float = FONT_SIZE, bold: bool = False) -> float:
    return size * max((sum(_ems(letter, bold) for letter in text) for text in texts), default=0)


def wrapped(text: str, width: float, size: float = FONT_SIZE, bold: bool = False) -> list[str]:
    """All of the text, in lines no wider than `width`."""

    def fits(line: str) -> bool:
        return widest([line.rstrip()], size, bold) <= width

    def pieces(part: str, breaks: Sequence[str]) -> Iterator[str]:
        if fits(part) or not breaks:
            yield part
        else:
            for smaller in re.split(breaks[0], part):
                yield from pieces(smaller, breaks[1:])

    lines = [""]
    for piece in pieces(one_line(text), _BREAKS):
        if fits(lines[-1] + piece):
            lines[-1] += piece
        else:
            lines.append(piece)
    return [line.strip() for line in lines]


@cache
def _ems(letter: str, bold: bool) -> float:
    font = get_font(findfont(FontProperties(family=[FONT], weight="bold" if bold else "normal")))
    if not font.get_char_index(ord(letter)):
        return FOREIGN_WIDTH
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100

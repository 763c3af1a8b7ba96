"""Text as it may stand in a file that leaves the machine."""

import os
import re

from cohortbench.report.figures.lettering import one_line
from cohortbench.report.tables.table import SETTING
from cohortbench.words import tidy

_FOLDERS = re.compile(r"""(?<![\w/.%)])(?P<top>/[^\s/'"]+|~)/(?:[^\s/'"]+/)*""")


def plain(text: str) -> str:
    """On one line, without the characters that XML forbids, and with only the last part of any path."""
    return _FOLDERS.sub(_unless_folder, tidy(one_line(text)))


def prose(text: str) -> str:
    """Of our own sentences, which put settings between backticks."""
    return SETTING.sub(r"\1", plain(text))


def _unless_folder(found: re.Match[str]) -> str:
    """A unit such as /mm3/h looks like a path too."""
    top = found["top"]
    # Path.is_dir would raise on a name that is too long.
    return "" if top == "~" or os.path.isdir(top) else found[0]  # noqa: PTH112

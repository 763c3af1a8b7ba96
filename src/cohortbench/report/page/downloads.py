"""The files that a page offers, and the copies that it carries so that it can be mailed alone."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cohortbench.report.exhibits import TABLE_FORMATS, Exhibit, exhibit_stems
from cohortbench.report.figures.figure import Figure

MOST_CARRIED = 4_000_000  # letters, which add about 1 MB to the page
MOST_TYPESET = 100_000  # letters of one Markdown or LaTeX table: a longer one is of use as CSV alone


@dataclass(frozen=True)
class Downloads:
    stems: dict[int, str]  # by the exhibit's id: two exhibits may have one name
    carried: str  # {path: content} as JSON, gzipped, in base64

    def of(self, exhibit: Exhibit) -> dict[str, str]:
        """Paths by the name of their format. Empty for a table that is only on the page."""
        if (stem := self.stems.get(id(exhibit))) is None:
            return {}
        if isinstance(exhibit, Figure):
            return {"SVG": f"{stem}.svg"}
        return {name: f"{stem}.{ending}" for ending, (name, _) in TABLE_FORMATS.items()}


def downloads(exhibits: Sequence[Exhibit], files: Mapping[str, str]) -> Downloads:
    """The smallest files are carried first; a link to any other needs the study's folder.

    A figure needs no copy, as the page has its drawing.
    """
    room, carried = MOST_CARRIED, {}
    for path in sorted(files, key=lambda path: len(files[path])):
        wanted = path.endswith(".csv") or (not path.endswith(".svg") and len(files[path]) <= MOST_TYPESET)
        if wanted and (room := room - len(files[path])) >= 0:
            carried[path] = files[path]
    packed = gzip.compress(json.dumps(dict(sorted(carried.items()))).encode(), compresslevel=6, mtime=0)
    stems = dict(zip(map(id, exhibits), exhibit_stems(exhibits), strict=True))
    return Downloads(stems, base64.b64encode(packed).decode())

"""Where the package and the workflow's own files (Snakefile, data, profiles) are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the top level of the checkout in `bundled/`.
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled" / "Snakefile").exists() else PACKAGE.parents[1]

"""Where the package and the workflow's own files (Snakefile, data, profiles) are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the top level of the checkout in `workflow/`.
HOME = PACKAGE / "workflow" if (PACKAGE / "workflow" / "Snakefile").exists() else PACKAGE.parents[1]

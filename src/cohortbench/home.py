"""Where the package and the workflow's own files (Snakefile, data, profiles) are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the top level of the checkout in `bundled/`.
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled" / "Snakefile").exists() else PACKAGE.parents[1]


def here_or_bundled(path: Path) -> Path:
    """The two configs and profiles/slurm come with the package, for folders that have none of their own."""
    if path.as_posix() not in ("config.yaml", "papers.yaml", "profiles/slurm") or path.exists():
        return path
    # In a checkout too, the way to it leads through the package: that tells it from a file that was named.
    return PACKAGE / os.path.relpath(HOME, PACKAGE) / path


def is_bundled(path: Path) -> bool:
    return path.is_relative_to(PACKAGE) or path.resolve().is_relative_to(PACKAGE)

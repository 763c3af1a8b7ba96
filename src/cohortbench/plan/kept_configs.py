"""A config from Python, kept as a file in its results folder, from which the workflow runs it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from cohortbench.config.yaml_file import read_config
from cohortbench.digests import digest
from cohortbench.errors import ConfigError, UserError
from cohortbench.store.layout import CONFIGS, FRAMES
from cohortbench.store.writing import write_whole
from cohortbench.words import tidy

NAME = "python.yaml"  # a study whose name another config has taken is written to <study>-python


def keep_config(given: Mapping[str, Any], base: Path, results: Path) -> Path:
    """Named by its content, so that what one run returned is not changed by the next."""
    content = {"base": os.path.relpath(base.resolve(), results), "config": given}
    text = yaml.safe_dump(content, sort_keys=False)
    if not (path := results / CONFIGS / digest(text) / NAME).is_file():
        write_whole(path, text)
    return path


def is_kept(config: Path) -> bool:
    return config.match(f"{CONFIGS}/*/{NAME}")


def is_kept_frame(path: object) -> bool:
    return isinstance(path, str | Path) and Path(path).match(f"{FRAMES}/*.parquet")


def read_kept(path: Path) -> tuple[dict[str, Any], Path]:
    """The config, and the folder that its paths are relative to. Its results and frames are where it is."""
    kept, results = read_config(path), path.resolve().parents[len(Path(CONFIGS).parts) + 1]
    given = kept["config"] | {"results": str(results)}
    for dataset in datasets_of(given):
        if is_kept_frame(dataset.get("path")):
            dataset["path"] = str(results / FRAMES / Path(dataset["path"]).name)
    return given, (results / kept["base"]).resolve()


def datasets_of(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Of a config that has not been checked yet."""
    section = given.get("datasets")
    return [each for each in section.values() if isinstance(each, dict)] if isinstance(section, dict) else []


@contextmanager
def located_by_key() -> Iterator[None]:
    """Its author has seen no file, and so no line."""
    try:
        yield
    except ConfigError as error:
        place = ".".join(step for step in error.place if isinstance(step, str) and step != "[key]")
        raise UserError(f"In {tidy(place)}: {error}" if place else str(error)) from None

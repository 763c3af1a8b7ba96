"""Configs as plain dictionaries: made by `init`, and kept as a file for `run`."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from cohortbench.errors import ConfigError, Place, UserError
from cohortbench.limits import MAX_CONFIG_DEPTH
from cohortbench.plan.kept_configs import datasets_of, is_kept_frame, keep_config, located_by_key
from cohortbench.progress import say
from cohortbench.store.layout import FRAMES, RESULTS
from cohortbench.store.ownership import remove
from cohortbench.store.writing import write_whole


def starter(data: Any, name: str | None, results: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    from cohortbench.commands.init import starter_config  # slow to import, and `run` has no need of it
    from cohortbench.config.strict import listed

    with located_by_key(), _as_file(data, results.expanduser(), _plain(settings, ())) as (path, options):
        outcome, positive = options.pop("outcome"), list(listed(options.pop("positive", None)))
        if taken := {"path", "cohort"} & options.keys():
            raise UserError(f"`init` takes no `{taken.pop()}`: its first argument is the table.")
        made = starter_config(path, str(outcome), positive, **options)
    for finding in made.findings:
        say(finding)
    config: dict[str, Any] = yaml.safe_load(made.text) | {"results": results.as_posix()}
    if name is not None:
        config["datasets"] = {name: config["datasets"].popitem()[1]}
        config["studies"]["main"]["datasets"] = [name]
    return config


def kept(config: Mapping[str, Any]) -> Path:
    """The file to run. The config's paths are relative to the current folder."""
    with located_by_key():
        given = _plain(config, ())
        if not isinstance(folder := given.get("results") or RESULTS, str):
            raise ConfigError(f"Expected the name of a folder, not {folder!r}.", ("results",))
    results = Path(folder).expanduser().resolve()
    with _writing_to(results):
        for dataset in datasets_of(given):
            if _is_frame(data := dataset.get("path")):
                from cohortbench.interface.frames import keep_frame, with_declared

                settings = {key: value for key, value in dataset.items() if key != "path"}
                dataset |= with_declared(data, settings) | {"path": str(keep_frame(data, results))}
            elif is_kept_frame(data):
                _bring(Path(dataset["path"]), results)
        return keep_config(given, Path.cwd(), results)


def _bring(frame: Path, results: Path) -> None:
    """`results` may have been changed after `init`."""
    if (own := results / FRAMES / frame.name).is_file():
        return
    if not frame.is_file():
        raise UserError(
            f"The DataFrame's copy {frame} is gone. Make the config again with `cohortbench.init`."
        )
    write_whole(own, frame.read_bytes())
    say(f"The patients' rows are in {frame} too. Give `results` to `init` to keep them in one place.")


@contextmanager
def _as_file(data: Any, results: Path, settings: dict[str, Any]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A DataFrame that gives no config leaves no copy behind."""
    if isinstance(data, str | os.PathLike):
        yield Path(data).expanduser(), settings
        return
    if not _is_frame(data):
        raise UserError(f"Expected a pandas DataFrame or the path of a file, not a {type(data).__name__}.")
    from cohortbench.interface.frames import keep_frame, with_declared

    before, existing = set((results / FRAMES).glob("*")), results if results.exists() else results.parent
    with _writing_to(results):
        path = keep_frame(data, results)
    try:
        yield path, with_declared(data, settings)
    except BaseException:
        if path not in before:
            remove(path, existing)
        raise


@contextmanager
def _writing_to(results: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot write to the results folder {results}: {error.strerror}. Choose another with `results`."
        ) from None


def _is_frame(value: object) -> bool:
    """Without importing pandas, which a config of files has no need of."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _plain(value: Any, place: Place) -> Any:
    """A copy in the types of YAML. A DataFrame may stand for a dataset's `path`."""
    if len(place) > MAX_CONFIG_DEPTH:
        raise ConfigError(f"The config is over {MAX_CONFIG_DEPTH} levels deep, or contains itself.")
    if _is_frame(value) and place[:1] + place[2:] == ("datasets", "path"):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {_plain(key, place): _plain(each, (*place, str(key))) for key, each in value.items()}
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and pandas' columns
        return _plain(value.tolist(), place)
    if isinstance(value, list | tuple | range | set):
        members = sorted(value, key=str) if isinstance(value, set) else value
        return [_plain(each, (*place, at)) for at, each in enumerate(members)]
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    if value is None or type(value) in (bool, int, float, str):
        return value
    raise ConfigError(
        f"A config holds words, numbers, lists and dictionaries, but no {type(value).__name__}. Name a class "
        'of your own by its import path, as in "my_models:Forest".',
        place,
    )

"""Leak-free benchmarks of clinical prediction pipelines.

`init`, `run`, `load` and `load_model` drive the workflow. `selector`, `classifier` and `resampler` give its
methods as scikit-learn estimators. Each imports its libraries when it is called, because the Snakefile and
the command line import this package too.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cohortbench.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from cohortbench.estimators.classifier import CohortClassifier
    from cohortbench.estimators.resampler import CohortResampler
    from cohortbench.estimators.selector import CohortSelector
    from cohortbench.interface.model import Model
    from cohortbench.interface.results import Results

__all__ = ["UserError", "classifier", "init", "load", "load_model", "resampler", "run", "selector"]


def init(
    data: "pd.DataFrame | str | PathLike[str]",
    outcome: str,
    *,
    name: str | None = None,
    results: str | PathLike[str] = "results",
    **settings: Any,
) -> dict[str, Any]:
    """A config for a DataFrame or a file, as a dictionary to edit. It prints what it left out, and why.

    `settings` are any of a dataset's, such as `positive`, `group`, `drop`, or `time` with `horizon` and
    `time_unit`. `name` is the dataset's. A DataFrame's rows are copied to `work/frames/` in the `results`
    folder.
    """
    from cohortbench.interface.configs import starter

    return starter(data, name, Path(results), {"outcome": outcome, **settings})


def run(
    config: Mapping[str, Any] | str | PathLike[str] | None = None,
    cores: int | None = None,
    *,
    options: Sequence[str] = (),
    quiet: bool = False,
) -> "Results":
    """Run a config, or the YAML file at this path, as `cohortbench run` does. Returns its studies by name.

    It uses every core unless told otherwise. `options` go to Snakemake, as in `["--forceall"]`.
    """
    from cohortbench.interface.running import run_config

    return run_config(config, cores, options, quiet)


def load(folder: str | PathLike[str] = "results") -> "Results":
    """The studies of a finished results folder, by name."""
    from cohortbench.interface.results import load_results

    return load_results(Path(folder))


def load_model(path: str | PathLike[str]) -> "Model":
    """A model saved by `cohortbench fit` or by `Model.save`. Loading runs none of the file's code."""
    from cohortbench.interface import model

    return model.load_model(Path(path))


def selector(name: str, **options: Any) -> "CohortSelector":
    """A selector with its options, such as `selector("chi2", k=8)`.

    It also takes `impute` and `random_state`. `cohortbench methods` lists the names and options.
    """
    from cohortbench.estimators.selector import CohortSelector

    return CohortSelector(name, **options).checked()


def classifier(name: str, **options: Any) -> "CohortClassifier":
    """A classifier with its options, such as `classifier("random_forest", trees=100, resampling="rose")`.

    It also takes `resampling`, `tune`, `calibrate`, `inner_folds`, `positive`, `impute` and `random_state`.
    """
    from cohortbench.estimators.classifier import CohortClassifier

    return CohortClassifier(name, **options).checked()


def resampler(name: str, **options: Any) -> "CohortResampler":
    """A sampler with `fit_resample`, such as `resampler("smote", neighbours=3)`.

    It also takes `positive`, `impute` and `random_state`; `metacost` takes a `classifier` as well.
    """
    from cohortbench.estimators.resampler import CohortResampler

    return CohortResampler(name, **options).checked()

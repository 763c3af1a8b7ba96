"""Leak-free benchmarks of clinical prediction pipelines.

`selector`, `classifier` and `resampler` give the workflow's methods as scikit-learn estimators. Each imports
its libraries when it is called, because the Snakefile and the command line import this package too.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cohortbench.estimators.classifier import CohortClassifier
    from cohortbench.estimators.resampler import CohortResampler
    from cohortbench.estimators.selector import CohortSelector

__all__ = ["classifier", "resampler", "selector"]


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

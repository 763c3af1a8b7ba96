"""What is said of a model wherever it goes: where it comes from, and how well it did."""

from collections.abc import Callable, Iterator

from cohortbench.models.model_file import About
from cohortbench.report.text.wording import decimal, percent
from cohortbench.words import counted


def origin(about: About) -> str:
    return (
        f"The model is {about.pipeline}, fitted to {counted(about.rows, 'row')} of '{about.dataset}' with "
        f"{counted(about.events, 'event')}."
    )


def performance(about: About) -> list[tuple[str, str]]:
    """Each measure with its value in patients whom the model had not seen. Empty if none was measured."""
    return list(_measures(about))


def _measures(about: About) -> Iterator[tuple[str, str]]:
    if (found := about.validation) is None:
        if auc := about.nested_auc:
            yield (
                "AUC of the search that chose it",
                _estimate(auc["estimate"], [auc["low"], auc["high"]], decimal),
            )
        return
    measures: list[tuple[str, str, Callable[[float], str]]] = [
        ("auc", "AUC", decimal),
        ("slope", "Calibration slope", decimal),
        ("observed", "Observed risk", percent),
        ("expected", "Mean predicted risk", percent),
        ("sensitivity", "Sensitivity at the cut-off", percent),
        ("specificity", "Specificity at the cut-off", percent),
    ]
    for key, name, written in measures:
        if found.get(key) is not None:
            yield name, _estimate(found[key], found.get(f"{key}_interval"), written)


def _estimate(value: float, interval: list[float] | None, written: Callable[[float], str]) -> str:
    if not interval or None in interval:
        return written(value)
    return f"{written(value)} ({written(interval[0])} to {written(interval[1])})"

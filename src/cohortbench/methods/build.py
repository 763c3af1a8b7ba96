"""From a choice in the config to the object that does the work."""

from importlib.util import find_spec
from typing import Any

from cohortbench.methods.base import Skip, loaded
from cohortbench.methods.learner import Learner
from cohortbench.specs.choices import Choice, choose


def build(choice: Choice) -> Any:
    """A `Selector`, `Classifier`, `Resampling` or `Imputation`. Methods among its options are built too."""
    if choice.axis == "classifier" and (choice.options["tune"] or choice.options["calibrate"] != "none"):
        return build_learner(choice, choose("resampling", "none"))
    return _construct(choice.candidates()[0] if choice.axis == "classifier" else choice)


def build_learner(classifier: Choice, resampling: Choice, blanks: bool = True) -> Learner:
    candidates = tuple(map(_construct, classifier.candidates()))
    options = classifier.options
    return Learner(candidates, build(resampling), options["calibrate"], options["inner_folds"], blanks)


def _construct(choice: Choice) -> Any:
    spec = choice.spec
    if spec.extra and not all(map(find_spec, spec.imports)):
        raise Skip(
            f"{spec.name} needs the optional extra '{spec.extra}'. Install it from the cohortbench folder "
            f'with: pip install ".[{spec.extra}]"'
        )
    method = loaded(spec.target)
    if choice.is_own:
        return method(choice.name, choice.settings)
    return method(**{option: _built(value) for option, value in choice.settings})


def _built(value: Any) -> Any:
    if isinstance(value, Choice):
        return build(value)
    return tuple(map(_built, value)) if isinstance(value, tuple) else value

"""A user's own scikit-learn-compatible selector, sampler or classifier, named by its import path."""

from cohortbench.errors import UserError
from cohortbench.methods.own.loading import construct, tags
from cohortbench.specs.choices import Choice

# Each inner tuple lists methods of which the class needs one.
_NEEDS = {
    "selector": (("fit",), ("get_support", "transform")),
    "resampling": (("fit_resample",),),
    "classifier": (("fit",), ("predict_proba", "decision_function", "predict")),
}


def verify(choice: Choice) -> None:
    """Import and construct each of the user's classes in a choice, so that mistakes show before any fit."""
    for own in (each for each in choice.family() if each.is_own):
        if dict(own.given).get("tune") is True:
            raise UserError(f"{own.name} has no default grid. Give one, such as `tune: {{C: [0.1, 1]}}`.")
        for candidate in own.candidates() if own.axis == "classifier" else [own]:
            _check_methods(own, construct(own.name, candidate.settings))


def _check_methods(own: Choice, estimator: object) -> None:
    for alternatives in _NEEDS[own.axis]:
        if not any(hasattr(estimator, method) for method in alternatives):
            role = "sampler" if own.axis == "resampling" else own.axis
            raise UserError(f"{own.name} cannot be a {role}: it has no {' or '.join(alternatives)} method.")
    if own.axis == "classifier" and getattr(tags(estimator), "estimator_type", None) == "regressor":
        raise UserError(f"{own.name} is a regressor. Name a classifier instead.")

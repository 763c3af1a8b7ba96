"""Refusing a table that a selector would take hours over."""

from cohortbench.methods.base import Method, Skip

REMEDY = "Put a ranker first, as in {chain: {steps: [{info_gain: {k: 30}}, ...]}}."


def most_columns(method: Method) -> int:
    assert method.spec and method.spec.max_columns
    return method.spec.max_columns


def refuse_wider(width: int, method: Method, what: str) -> None:
    if width > (most := most_columns(method)):
        raise Skip(f"{what} takes at most {most:,} columns; there are {width:,}. {REMEDY}")

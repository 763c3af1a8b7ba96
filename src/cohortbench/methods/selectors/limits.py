"""Refusing a table that a selector would take hours over."""

from cohortbench.methods.base import Skip
from cohortbench.methods.table import Table

REMEDY = "Put a ranker first, as in {chain: {steps: [{info_gain: {k: 30}}, ...]}}."


def refuse_wider(train: Table, most: int, what: str) -> None:
    if train.width > most:
        raise Skip(f"{what} takes at most {most:,} columns; there are {train.width:,}. {REMEDY}")

"""A cell: one selector, classifier and resampling on one dataset under one protocol."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from cohortbench.plan.choices import Choice
from cohortbench.plan.files import digest
from cohortbench.plan.keys import method_key
from cohortbench.plan.protocol import Protocol
from cohortbench.plan.samples import Sample
from cohortbench.plan.specs.declare import SAME, Axis

Axes = tuple[list[Choice], list[Choice], list[Choice]]
SELECTIONS = "work/selections"  # holds a folder per `selection_key`


@dataclass(frozen=True, eq=False)
class Cell:
    sample: Sample
    protocol: Protocol
    selector: Choice
    classifier: Choice
    resampling: Choice
    key: str
    selection_key: str  # the same for all cells that select alike
    file: str  # the score file, relative to the results folder

    @property
    def dataset(self) -> str:
        return self.sample.name

    @property
    def choices(self) -> tuple[Choice, Choice, Choice]:
        return self.selector, self.classifier, self.resampling

    @property
    def label(self) -> str:
        return " + ".join(choice.label for choice in self.choices)

    @property
    def predictions_file(self) -> str:
        return self.file.removesuffix(".json") + ".npz"


def grid_cells(sample: Sample, protocol: Protocol, axes: Axes, base: Path, folder: str) -> Iterator[Cell]:
    """Every combination of the three axes, in the config's order."""
    context = digest(sample.fit_key, protocol.plain)
    keys = {id(choice): method_key(choice, base) for axis in axes for choice in axis}
    borrows = {id(selector): _borrows(selector) for selector in axes[0]}
    for selector, classifier, resampling in product(*axes):
        selection_key = _joined(context, keys[id(selector)], *borrows[id(selector)])
        if borrowed := borrows[id(selector)]:
            own: dict[Axis, Choice] = {"classifier": classifier, "resampling": resampling}
            selection_key = _joined(selection_key, *(keys[id(own[axis])] for axis in borrowed))
            selector = selector.within(own)
        key = _joined(selection_key, keys[id(classifier)], keys[id(resampling)])
        name = f"{_plain(selector)}/{_plain(classifier)}-{_plain(resampling)}-{key}.json"
        file = f"{folder}/{sample.name}/{name}"
        yield Cell(sample, protocol, selector, classifier, resampling, key, selection_key, file)


def _borrows(selector: Choice) -> list[Axis]:
    """The axes on which a search uses the cell's own method."""
    options = (
        (each.spec.options.get(name), value) for each in selector.family() for name, value in each.settings
    )
    return sorted({option.axis for option, value in options if option and option.axis and value == SAME})


def _joined(*keys: str) -> str:
    return hashlib.sha256(" ".join(keys).encode()).hexdigest()[:20]


def _plain(choice: Choice) -> str:
    return re.sub(r"\W", "_", choice.name)[-60:] if choice.is_own else choice.name

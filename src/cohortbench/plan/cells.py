"""A cell: one selector, classifier and resampling on one dataset under one protocol."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from cohortbench.config.protocol import Protocol
from cohortbench.digests import digest
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.keys import method_key
from cohortbench.specs.choices import Choice
from cohortbench.specs.declare import SAME, Axis

Axes = tuple[list[Choice], list[Choice], list[Choice]]


@dataclass(frozen=True, eq=False)
class Cell:
    """Its `recipe` follows from the config. Its key and files are known once its cohort has been checked."""

    cohort_spec: CohortSpec
    protocol: Protocol
    selector: Choice
    classifier: Choice
    resampling: Choice
    recipe: str  # a hash of the protocol, the methods and their code
    selection_recipe: str  # the same for all cells that select alike
    folder: str

    @property
    def dataset(self) -> str:
        return self.cohort_spec.name

    @property
    def choices(self) -> tuple[Choice, Choice, Choice]:
        return self.selector, self.classifier, self.resampling

    @property
    def label(self) -> str:
        return " + ".join(choice.label for choice in self.choices)

    @property
    def identity(self) -> str:
        """Equal for two cells of a config that are one and the same."""
        return f"{self.folder}/{self.dataset}/{self.cohort_spec.fit_key}/{self.recipe}"

    @cached_property
    def key(self) -> str:
        return _joined(self.cohort_spec.checked.digest, self.recipe)

    @property
    def selection_key(self) -> str:
        return _joined(self.cohort_spec.checked.digest, self.selection_recipe)

    @property
    def file(self) -> str:
        """The score file, relative to the results folder."""
        selector, classifier, resampling = map(_plain, self.choices)
        return f"{self.folder}/{self.dataset}/{selector}/{classifier}-{resampling}-{self.key}.json"

    @property
    def path(self) -> Path:
        return self.cohort_spec.results / self.file


def grid_cells(
    cohort_spec: CohortSpec, protocol: Protocol, axes: Axes, base: Path, folder: str
) -> Iterator[Cell]:
    """Every combination of the three axes, in the config's order."""
    context = digest(protocol.plain, method_key(protocol.imputation, base))
    keys = {id(choice): method_key(choice, base) for axis in axes for choice in axis}
    borrows = {id(selector): _borrows(selector) for selector in axes[0]}
    for selector, classifier, resampling in product(*axes):
        selecting = _joined(context, keys[id(selector)], *borrows[id(selector)])
        if borrowed := borrows[id(selector)]:
            own: dict[Axis, Choice] = {"classifier": classifier, "resampling": resampling}
            selecting = _joined(selecting, *(keys[id(own[axis])] for axis in borrowed))
            selector = selector.within(own)
        recipe = _joined(selecting, keys[id(classifier)], keys[id(resampling)])
        yield Cell(cohort_spec, protocol, selector, classifier, resampling, recipe, selecting, folder)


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

"""A study of the config, expanded into its cells."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cohortbench.plan.cells import Axes, Cell, grid_cells
from cohortbench.plan.choices import MAX_CELLS, Choice, choose, expand
from cohortbench.plan.config import Grid, StudyEntry
from cohortbench.plan.designs import Design, load_design
from cohortbench.plan.errors import ConfigError
from cohortbench.plan.protocol import Protocol
from cohortbench.plan.samples import Sample
from cohortbench.plan.sources import Source
from cohortbench.plan.specs.declare import Axis

BASELINES = "work/baselines"


@dataclass(frozen=True, eq=False)
class Part:
    """Cells under one protocol. Those of one dataset share their splits, so their scores are paired."""

    name: str
    protocol: Protocol
    cells: tuple[Cell, ...]


@dataclass(frozen=True, eq=False)
class Study:
    """A user's grid has the one part "main"; a design has the parts that its paper needs.

    `baselines` holds plain logistic regression for each dataset of a user's grid. Where the grid lacks it,
    it is computed all the same, apart from the cells, as the verdict is measured against it.
    """

    name: str
    settings: StudyEntry
    samples: tuple[Sample, ...]
    parts: tuple[Part, ...]
    design: Design | None
    baselines: Mapping[str, Cell]

    @property
    def cells(self) -> list[Cell]:
        return [cell for part in self.parts for cell in part.cells]

    @property
    def ratios(self) -> list[float]:
        """Every cost ratio that the study names."""
        named = {cell.resampling.options.get("ratio") for cell in self.cells if not cell.resampling.is_own}
        return sorted(
            ratio for ratio in named | {self.settings.metric.ratio} if isinstance(ratio, int | float)
        )


def plan_study(name: str, entry: StudyEntry, source: Callable[[str], Source], base: Path) -> Study:
    """Raises `ConfigError` with places inside the study's entry."""
    samples = _samples(entry, source)
    if entry.design:
        design = load_design(entry.design, entry.effort)
        return Study(name, entry, samples, _design_parts(design, entry, samples, base), design, {})
    main = _part("main", Protocol(entry.validation, entry.impute), [entry], samples, base)
    plain = [choose("selector", "none")], [choose("classifier", "logistic")], [choose("resampling", "none")]
    in_grid = {(cell.dataset, cell.key): cell for cell in main.cells}
    baselines = {
        sample.name: in_grid.get((sample.name, cell.key), cell)
        for sample in samples
        for cell in grid_cells(sample, main.protocol, plain, base, BASELINES)
    }
    return Study(name, entry, samples, (main,), None, baselines)


def _samples(entry: StudyEntry, source: Callable[[str], Source]) -> tuple[Sample, ...]:
    def resolved(names: Sequence[str], *place: str) -> list[Source]:
        try:
            return [source(name) for name in dict.fromkeys(names)]
        except ConfigError as error:
            raise ConfigError(str(error), error.place or place) from None

    by = entry.validation
    external = tuple(resolved(by.external, "validation", "external"))
    return tuple(
        Sample(each, by.time, by.site, by.rows, external) for each in resolved(entry.datasets, "datasets")
    )


def _design_parts(
    design: Design, entry: StudyEntry, samples: Sequence[Sample], base: Path
) -> tuple[Part, ...]:
    for key in sorted(entry.validation.model_fields_set & {"nested", "stratify", "holdout", "site"}):
        raise ConfigError(f"A design brings its own `{key}`. Remove one of the two.", ("validation", key))
    if entry.validation.fixed_test and not any(part.test_set for part in design.parts.values()):
        raise ConfigError("This design has no part that scores a separate test set.", ("validation",))
    return tuple(
        _part(name, part.protocol(entry.validation), part.grids, samples, base)
        for name, part in design.parts.items()
        if entry.validation.fixed_test or not part.test_set
    )


def _part(
    name: str, protocol: Protocol, grids: Sequence[Grid], samples: Sequence[Sample], base: Path
) -> Part:
    expanded = [_axes(grid) for grid in grids]
    count = len(samples) * sum(math.prod(map(len, axes)) for axes in expanded)
    if count > MAX_CELLS:
        raise ConfigError(f"This grid has {count:,} cells; the limit is {MAX_CELLS:,}.")
    cells: dict[str, Cell] = {}
    for sample in samples:
        for axes in expanded:
            for cell in grid_cells(sample, protocol, axes, base, "cells"):
                cells.setdefault(cell.file, cell)
    return Part(name, protocol, tuple(cells.values()))


def _axes(grid: Grid) -> Axes:
    def choices(axis: Axis, key: str) -> list[Choice]:
        return [
            choice for at, entry in enumerate(getattr(grid, key)) for choice in expand(axis, entry, (key, at))
        ]

    return (
        choices("selector", "selectors"),
        choices("classifier", "classifiers"),
        choices("resampling", "resampling"),
    )

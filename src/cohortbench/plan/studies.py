"""A study of the config, expanded into its cells."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cohortbench.config.designs import Design, load_design
from cohortbench.config.protocol import Protocol
from cohortbench.config.sections import Grid, StudyEntry
from cohortbench.digests import digest
from cohortbench.errors import ConfigError
from cohortbench.limits import MAX_CELLS, MAX_CHOICES, check_count
from cohortbench.plan.cells import Axes, Cell, grid_cells
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.kept_configs import is_kept_frame
from cohortbench.plan.keys import metrics_key, model_code
from cohortbench.plan.sources import Source
from cohortbench.specs.choices import Choice, choose, expand
from cohortbench.specs.declare import Axis
from cohortbench.store.layout import CELLS, COMPANIONS, FRAMES, RECOMMENDED, SELECTIONS


@dataclass(frozen=True, eq=False)
class Part:
    """Cells under one protocol. Those of one dataset share their splits, so their scores are paired."""

    name: str
    protocol: Protocol
    cells: tuple[Cell, ...]


@dataclass(frozen=True, eq=False)
class Study:
    """A user's grid has the one part "main"; a design has the parts that its paper needs.

    `companions` are cells that the report needs beside a user's grid, such as the models from which one is
    recommended. They are no rows of scores.csv unless the grid has them too.
    """

    name: str
    settings: StudyEntry
    cohort_specs: tuple[CohortSpec, ...]
    parts: tuple[Part, ...]
    design: Design | None
    companions: Mapping[str, Mapping[str, Cell]]  # by dataset, then by classifier

    @property
    def cells(self) -> list[Cell]:
        return [cell for part in self.parts for cell in part.cells]

    @property
    def every_cell(self) -> list[Cell]:
        return [*self.cells, *(cell for each in self.companions.values() for cell in each.values())]

    @property
    def stored_paths(self) -> list[str]:
        """In the results folder: its score files, checked cohorts, selections, models and DataFrames."""
        checked = (each.findings_file.relative_to(each.results).as_posix() for each in self.cohort_specs)
        selections = dict.fromkeys(f"{SELECTIONS}/{cell.selection_key}" for cell in self.cells)
        models = (f"{RECOMMENDED}/{self.appraisal_file(each).name}" for each in self.with_models)
        files = (path for each in self.cohort_specs for source in each.sources for path in source.paths)
        frames = (f"{FRAMES}/{path.name}" for path in files if is_kept_frame(path))
        return [*(cell.file for cell in self.every_cell), *checked, *selections, *models, *frames]

    @property
    def with_models(self) -> tuple[CohortSpec, ...]:
        return () if self.design else self.cohort_specs

    def model_key(self, cohort_spec: CohortSpec) -> str:
        """Of all that the recommended model depends on, apart from its cells."""
        settings = repr(self.settings.model_copy(update={"datasets": ()})), repr(self.settings.judged_by)
        return digest(cohort_spec.key, settings, metrics_key(), model_code())

    def appraisal_file(self, cohort_spec: CohortSpec) -> Path:
        cells = [cell.key for cell in self.every_cell if cell.cohort_spec is cohort_spec]
        return cohort_spec.results / RECOMMENDED / f"{digest(cells, self.model_key(cohort_spec))}.json"

    @property
    def ratios(self) -> list[float]:
        """Every cost ratio that the study names."""
        named = {cell.resampling.options.get("ratio") for cell in self.cells if not cell.resampling.is_own}
        return sorted(
            ratio for ratio in named | {self.settings.metric.ratio} if isinstance(ratio, int | float)
        )


def plan_study(
    name: str, entry: StudyEntry, source: Callable[[str], Source], base: Path, results: Path
) -> Study:
    """Raises `ConfigError` with places inside the study's entry."""
    cohort_specs = _cohort_specs(entry, source, results)
    if entry.design:
        design = load_design(entry.design, entry.effort)
        return Study(name, entry, cohort_specs, _design_parts(design, entry, cohort_specs, base), design, {})
    main = _part("main", Protocol(entry.validation, entry.impute), [entry], cohort_specs, base)
    in_grid = {(cell.dataset, cell.recipe): cell for cell in main.cells}
    companions = {
        each.name: {
            cell.classifier.name: in_grid.get((each.name, cell.recipe), cell)
            for cell in grid_cells(each, main.protocol, _companions(each, entry), base, COMPANIONS)
        }
        for each in cohort_specs
    }
    return Study(name, entry, cohort_specs, (main,), None, companions)


def _companions(cohort_spec: CohortSpec, entry: StudyEntry) -> Axes:
    """Without inner folds no challenger can be judged."""
    settings, nested = cohort_spec.source.settings, entry.validation.nested
    timed = settings.time is not None and settings.censored == "weight"
    names = [
        "logistic",
        *["cox"] * timed,
        "additive",
        *["blend"] * nested,
        *["xgboost_cox"] * (timed and nested),
    ]
    return (
        [choose("selector", "none")],
        [choose("classifier", each) for each in names],
        [choose("resampling", "none")],
    )


def _cohort_specs(
    entry: StudyEntry, source: Callable[[str], Source], results: Path
) -> tuple[CohortSpec, ...]:
    def resolved(names: Sequence[str], *place: str) -> list[Source]:
        try:
            return [source(name) for name in dict.fromkeys(names)]
        except ConfigError as error:
            raise ConfigError(str(error), error.place or place) from None

    by = entry.validation
    external = tuple(resolved(by.external, "validation", "external"))
    return tuple(
        CohortSpec(each, by.time, by.site, by.rows, external, results)
        for each in resolved(entry.datasets, "datasets")
    )


def _design_parts(
    design: Design, entry: StudyEntry, cohort_specs: Sequence[CohortSpec], base: Path
) -> tuple[Part, ...]:
    for key in sorted(entry.validation.model_fields_set & {"nested", "stratify", "holdout", "site"}):
        raise ConfigError(f"A design brings its own `{key}`. Remove one of the two.", ("validation", key))
    if entry.validation.fixed_test and not any(part.test_set for part in design.parts.values()):
        raise ConfigError("This design has no part that scores a separate test set.", ("validation",))
    return tuple(
        _part(name, part.protocol(entry.validation), part.grids, cohort_specs, base)
        for name, part in design.parts.items()
        if entry.validation.fixed_test or not part.test_set
    )


def _part(
    name: str, protocol: Protocol, grids: Sequence[Grid], cohort_specs: Sequence[CohortSpec], base: Path
) -> Part:
    expanded = [_axes(grid) for grid in grids]
    count = len(cohort_specs) * sum(math.prod(map(len, axes)) for axes in expanded)
    if count > MAX_CELLS:
        raise ConfigError(f"This grid has {count:,} cells; the limit is {MAX_CELLS:,}.")
    cells: dict[str, Cell] = {}
    for cohort_spec in cohort_specs:
        for axes in expanded:
            for cell in grid_cells(cohort_spec, protocol, axes, base, CELLS):
                cells.setdefault(cell.identity, cell)
    return Part(name, protocol, tuple(cells.values()))


def _axes(grid: Grid) -> Axes:
    def choices(axis: Axis, key: str) -> list[Choice]:
        found: list[Choice] = []
        for at, entry in enumerate(getattr(grid, key)):
            found += expand(axis, entry, (key, at))
            check_count(len(found), MAX_CHOICES, "methods on one axis", (key,))
        return found

    return (
        choices("selector", "selectors"),
        choices("classifier", "classifiers"),
        choices("resampling", "resampling"),
    )

"""Everything that one run is to do, worked out from the config before any job starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from cohortbench.config.sections import Config
from cohortbench.config.strict import parse
from cohortbench.config.yaml_file import located_in, read_config
from cohortbench.errors import ConfigError
from cohortbench.home import HOME, here_or_bundled, is_bundled
from cohortbench.limits import MAX_CELLS
from cohortbench.plan.batches import Batch, pack
from cohortbench.plan.cells import Cell
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.kept_configs import is_kept, located_by_key, read_kept
from cohortbench.plan.sources import Source, resolve
from cohortbench.plan.studies import Study, plan_study
from cohortbench.specs.choices import Choice
from cohortbench.store.layout import CELLS, RESULTS

DEFAULT_CONFIG = HOME / "config.yaml"


@dataclass(frozen=True, eq=False)
class Plan:
    file: Path  # of the config, which owns its studies' folders
    base: Path  # the folder that the config's paths are relative to
    results: Path
    config: Config
    studies: Mapping[str, Study]

    @property
    def cells(self) -> list[Cell]:
        """Every cell to compute. One that two studies share is listed twice."""
        return [cell for study in self.studies.values() for cell in study.every_cell]

    @cached_property
    def batches(self) -> dict[str, Batch]:
        """Those of the grids, and then of the cells that only reports need."""
        grids = [cell for study in self.studies.values() for cell in study.cells]
        companions = [cell for cell in self.cells if cell.folder != CELLS]
        packed = (pack(cells, self.config.cells_per_job) for cells in (grids, companions) if cells)
        return {batch.key: batch for batches in packed for batch in batches}

    @cached_property
    def methods(self) -> list[Choice]:
        """One choice of each method that the cells use, inner ones included."""
        outer = {id(choice): choice for cell in self.cells for choice in cell.choices}
        fills = [part.protocol.imputation for study in self.studies.values() for part in study.parts]
        return list(
            {
                (each.axis, each.name): each
                for choice in (*outer.values(), *fills)
                for each in choice.family()
            }.values()
        )

    @property
    def cohort_specs(self) -> list[CohortSpec]:
        return list(
            {
                cohort_spec.key: cohort_spec
                for study in self.studies.values()
                for cohort_spec in study.cohort_specs
            }.values()
        )

    @property
    def sources(self) -> dict[str, Source]:
        return {source.name: source for cohort_spec in self.cohort_specs for source in cohort_spec.sources}


def load_plan(path: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Plan:
    """The plan of a config file, or of the default one. `overrides` replaces top-level keys."""
    file, given, base = _read(path, overrides)
    with located_by_key() if is_kept(file) else located_in(file):
        return make_plan(given, base, file.resolve())


def results_folder(path: Path | None, overrides: Mapping[str, Any] | None) -> Path:
    """Where a config's results are, without planning it."""
    _, given, base = _read(path, overrides)
    return _results(base, str(given.get("results", RESULTS)))


def _read(path: Path | None, overrides: Mapping[str, Any] | None) -> tuple[Path, dict[str, Any], Path]:
    """The file, its content, and the folder that its paths are relative to."""
    file = here_or_bundled(path) if path else DEFAULT_CONFIG
    if is_kept(file):
        given, base = read_kept(file)
    else:  # the default and a bundled config must not write their results among the program's files
        given = read_config(file)
        base = Path.cwd() if path is None or is_bundled(file) else file.absolute().parent
    return file, given | dict(overrides or {}), base


def _results(base: Path, given: str) -> Path:
    return (base / Path(given).expanduser()).resolve()


def make_plan(given: Mapping[str, Any], base: Path, file: Path | None = None) -> Plan:
    config = parse(Config, given)
    results = _results(base, config.results)
    if results.exists() and not results.is_dir():
        raise ConfigError(f"{results} is a file, not a folder.", ("results",))
    source = cache(lambda name: resolve(name, config.datasets, base))
    studies, count = {}, 0
    for name, entry in config.studies.items():
        try:
            studies[name] = plan_study(name, entry, source, base, results)
        except ConfigError as error:
            in_datasets = error.place[:1] == ("datasets",) and len(error.place) > 1
            raise ConfigError(
                str(error), error.place if in_datasets else ("studies", name, *error.place)
            ) from None
        if (count := count + len(studies[name].cells)) > MAX_CELLS:
            raise ConfigError(f"The studies have more than the limit of {MAX_CELLS:,} cells.", ("studies",))
    return Plan(file or base, base, results, config, studies)

"""A published study as data: its grids, protocols and printed numbers, from `papers/<name>.yaml`."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from cohortbench.config.protocol import AsPublished, Impute, Protocol, Validation
from cohortbench.config.sections import Effort, Grid
from cohortbench.config.strict import Strict, listed, parse
from cohortbench.errors import ConfigError, unknown
from cohortbench.specs.choices import Choice, expand
from cohortbench.specs.declare import Axis

PAPERS = Path(__file__).with_name("papers")
AXES: dict[str, Axis] = {"selectors": "selector", "classifiers": "classifier", "resampling": "resampling"}


class DesignPart(Strict):
    """Grids that share a protocol. With `test_set`, it runs only where the study sets patients aside."""

    grids: tuple[Grid, ...]
    validation: Validation = Field(default_factory=Validation.model_construct)
    impute: Impute = "median"
    as_published: AsPublished | None = None
    test_set: bool = False

    def protocol(self, study: Validation) -> Protocol:
        """The part's protocol, with what the study's own `validation` may change."""
        open_to = {"seed"} if self.as_published else {"seed", "folds", "repeats"}
        if self.test_set:
            open_to |= {"time", "rows", "external"}
        changes = {key: getattr(study, key) for key in open_to & study.model_fields_set}
        if self.as_published and "folds" in study.model_fields_set:
            # A cohort with few events cannot fill the paper's folds.
            changes["folds"] = min(study.folds, self.validation.folds)
        return Protocol(self.validation.model_copy(update=changes), self.impute, self.as_published)


class Design(Strict):
    """`methods` gives config entries the names that the paper's tables use, and grids may list those."""

    title: str
    citation: str
    own_datasets: tuple[str, ...] = ()  # the paper's own patients; any other cohort is a stand-in
    choices: tuple[str, ...] = ()  # what was chosen where the paper is silent
    methods: dict[Axis, dict[str, Any]] = Field(default_factory=dict)
    parts: dict[str, DesignPart]
    published: dict[str, Any] = Field(default_factory=dict)

    def named(self, axis: Axis, name: str) -> list[Choice]:
        """The choices that one of the design's names, or a method's own, stands for."""
        return expand(axis, self.methods.get(axis, {}).get(name, name))


def load_design(name: str, effort: Effort) -> Design:
    names = sorted(path.stem for path in PAPERS.glob("*.yaml"))
    if name not in names:
        raise ConfigError(unknown("design", name, names), ("design",))
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    given = _at_effort(yaml.load((PAPERS / f"{name}.yaml").read_bytes(), loader), effort)
    # A part that is null at this effort does not run.
    given["parts"] = {key: part for key, part in given["parts"].items() if part is not None}
    for part in given["parts"].values():
        part["grids"] = [_spelt_out(grid, given.get("methods", {})) for grid in part["grids"]]
    return parse(Design, given)


def _spelt_out(grid: dict[str, Any], methods: dict[str, dict[str, Any]]) -> dict[str, Any]:
    def entry(axis: Axis, given: Any) -> Any:
        return methods.get(axis, {}).get(given, given) if isinstance(given, str) else given

    return {key: [entry(AXES[key], each) for each in listed(entries)] for key, entries in grid.items()}


def _at_effort(value: Any, effort: Effort) -> Any:
    """Anywhere in a design, `{quick: a, full: b}` stands for one of the two."""
    if isinstance(value, dict):
        if set(value) == {"quick", "full"}:
            return _at_effort(value[effort], effort)
        return {key: _at_effort(item, effort) for key, item in value.items()}
    return [_at_effort(item, effort) for item in value] if isinstance(value, list) else value

"""A published study as data: its grids, protocols and printed numbers, from `papers/<name>.yaml`."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from cohortbench.plan.config import Effort, Grid
from cohortbench.plan.errors import ConfigError, unknown
from cohortbench.plan.protocol import AsPublished, Impute, Protocol, Validation
from cohortbench.plan.strict import Strict, parse

PAPERS = Path(__file__).with_name("papers")


class DesignPart(Strict):
    """Grids that share a protocol. With `test_set`, it runs only where the study sets patients aside."""

    grids: tuple[Grid, ...]
    validation: Validation = Field(default_factory=Validation)
    impute: Impute = "median"
    as_published: AsPublished | None = None
    test_set: bool = False

    def protocol(self, study: Validation) -> Protocol:
        """The part's protocol, with what the study's own `validation` may change."""
        open_to = {"seed"} if self.as_published else {"seed", "folds", "repeats"}
        if self.test_set:
            open_to |= {"time", "rows", "external"}
        changes = {key: getattr(study, key) for key in open_to & study.model_fields_set}
        return Protocol(self.validation.model_copy(update=changes), self.impute, self.as_published)


class Design(Strict):
    title: str
    citation: str
    own_datasets: tuple[str, ...] = ()  # the paper's own patients; any other cohort is a stand-in
    choices: tuple[str, ...] = ()  # what was chosen where the paper is silent
    parts: dict[str, DesignPart]
    published: dict[str, Any] = Field(default_factory=dict)


def load_design(name: str, effort: Effort) -> Design:
    names = sorted(path.stem for path in PAPERS.glob("*.yaml"))
    if name not in names:
        raise ConfigError(unknown("design", name, names), ("design",))
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return parse(Design, _at_effort(yaml.load((PAPERS / f"{name}.yaml").read_bytes(), loader), effort))


def _at_effort(value: Any, effort: Effort) -> Any:
    """Anywhere in a design, `{quick: a, full: b}` stands for one of the two."""
    if isinstance(value, dict):
        if set(value) == {"quick", "full"}:
            return _at_effort(value[effort], effort)
        return {key: _at_effort(item, effort) for key, item in value.items()}
    return [_at_effort(item, effort) for item in value] if isinstance(value, list) else value

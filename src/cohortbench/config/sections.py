"""The sections of a config."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from cohortbench.config.datasets import Dataset, Names
from cohortbench.config.protocol import Impute, Validation
from cohortbench.config.strict import Strict, listed
from cohortbench.errors import ConfigError, unknown
from cohortbench.limits import MAX_ADDED, MAX_RISK_CUTS
from cohortbench.specs.metrics import METRICS, MetricSpec, cost_spec
from cohortbench.store.layout import RESERVED, RESULTS

Entries = Annotated[tuple[Any, ...], BeforeValidator(listed), Field(min_length=1)]
Risk = Annotated[float, Field(gt=0, lt=1)]
Effort = Literal["quick", "full"]


class Metric(Strict):
    """What the winner is chosen by: a name, or `{cost: 10}` for the total cost at that ratio."""

    name: str = "auc"
    ratio: float | None = Field(default=None, gt=0)

    @property
    def spec(self) -> MetricSpec:
        return METRICS[self.name] if self.ratio is None else cost_spec(self.ratio)

    @property
    def higher_is_better(self) -> bool:
        return self.spec.better == "higher"


def _metric(given: Any) -> dict[str, Any]:
    name, ratio = (
        next(iter(given.items())) if isinstance(given, Mapping) and len(given) == 1 else (given, None)
    )
    if name not in (valid := [*(name for name, spec in METRICS.items() if spec.can_choose), "cost"]):
        raise ConfigError(unknown("metric", name, valid))
    if (name == "cost") != (ratio is not None):
        raise ConfigError("Only cost takes a ratio, and it needs one: write {cost: 10}.")
    return {"name": name, "ratio": ratio.get("ratio", ratio) if isinstance(ratio, Mapping) else ratio}


class CutOff(Strict):
    """Above which risk the event is predicted. With nothing set, it is the training rows' event rate."""

    risk: float | None = Field(default=None, gt=0, lt=1)
    ratio: float | None = Field(default=None, gt=0)  # what a missed event costs, in false alarms
    sensitivity: float | None = Field(default=None, gt=0, lt=1)

    @model_validator(mode="before")
    @classmethod
    def _one_way(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or len(given) > 1:
            raise ConfigError("Write one of {risk: 0.1}, {ratio: 10} and {sensitivity: 0.9}.")
        return given


class Grid(Strict):
    selectors: Entries = ("none",)
    classifiers: Entries = ("logistic",)
    resampling: Entries = ("none",)


class StudyEntry(Grid):
    datasets: Annotated[tuple[str, ...], BeforeValidator(listed), Field(min_length=1)]
    validation: Validation = Field(default_factory=Validation)
    impute: Impute = "draw"
    metric: Annotated[Metric, BeforeValidator(_metric)] = Field(default_factory=Metric)
    margin: float = Field(0.02, ge=0, le=0.5)
    cut_off: CutOff | None = None
    risk_groups: Annotated[tuple[Risk, ...], BeforeValidator(listed), Field(max_length=MAX_RISK_CUTS)] = ()
    added_value: Annotated[Names, Field(max_length=MAX_ADDED)] = ()
    design: str | None = None
    effort: Effort = "quick"

    @model_validator(mode="after")
    def _design_or_grid(self) -> Self:
        if self.design is None and "effort" in self.model_fields_set:
            raise ConfigError("`effort` applies only to a study with a `design`.", ("effort",))
        for key in (
            *Grid.model_fields,
            "impute",
            "metric",
            "margin",
            "cut_off",
            "risk_groups",
            "added_value",
        ):
            if self.design and key in self.model_fields_set:
                raise ConfigError(f"A design brings its own `{key}`. Remove one of the two.", (key,))
        if sorted(set(self.risk_groups)) != list(self.risk_groups):
            raise ConfigError("Give the risks in rising order, such as [0.05, 0.2].", ("risk_groups",))
        if self.cut_off and self.cut_off.sensitivity and not self.validation.nested:
            raise ConfigError(
                "A sensitivity is found in the inner folds of each training set, so it needs `nested: true`.",
                ("cut_off",),
            )
        return self

    @property
    def cutting(self) -> CutOff:
        return self.cut_off or CutOff(ratio=self.metric.ratio)

    @property
    def judged_by(self) -> Metric:
        """What a challenger must be better by, to be recommended."""
        return self.metric if "metric" in self.model_fields_set else Metric(name="log_loss", ratio=None)


class Config(Strict):
    results: str = Field(RESULTS, min_length=1)
    datasets: dict[str, Dataset] = Field(default_factory=dict)
    studies: dict[str, StudyEntry] = Field(min_length=1)
    cells_per_job: int | None = Field(None, ge=1)
    time_limit: float | None = Field(None, gt=0)

    @field_validator("datasets", "studies", mode="before")
    @classmethod
    def _folder_names(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {} if given is None else given
        seen = set(RESERVED)
        for name in map(str, given):
            plain = name.isprintable() and not set(name) & set("/\\{}") and len(name.encode()) <= 200
            if not plain or name.strip()[:1] in ("", "."):
                raise ConfigError(
                    "This name becomes a folder, so it must be short, must not start with a dot, and must "
                    "not contain / \\ { } or a control character.",
                    (name,),
                )
            if name.casefold() in seen:
                raise ConfigError("This name is reserved, or differs from another only in case.", (name,))
            seen.add(name.casefold())
        return {str(name): {} if entry is None else entry for name, entry in given.items()}

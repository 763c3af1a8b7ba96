"""How a cohort is split, imputed and scored."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cohortbench.config.strict import Strict, listed
from cohortbench.errors import ConfigError
from cohortbench.limits import MAX_TRAININGS
from cohortbench.specs.choices import Choice, choose

Impute = Annotated[str, AfterValidator(lambda name: choose("imputation", name).name)]
Values = Annotated[tuple[Any, ...], BeforeValidator(listed)]


class ByTime(Strict):
    """Train on the rows before `from`, test on the rest."""

    column: str
    start: date | float = Field(alias="from")


class ByColumn(Strict):
    """Test on the rows whose value is listed in `test`, or is not listed in `develop`."""

    column: str
    develop: Values = ()
    test: Values = ()

    @model_validator(mode="after")
    def _some_rows(self) -> Self:
        if not self.develop and not self.test:
            raise ConfigError("List the values of the development rows (`develop`) or test rows (`test`).")
        return self


class Validation(Strict):
    """Repeated stratified k-fold, unless one of the last five settings names another scheme.

    With another scheme, `folds` counts the folds of the development rows in which the winner is chosen.
    """

    folds: int = Field(default=5, ge=2, le=1000)
    repeats: int = Field(default=2, ge=1, le=10_000)
    seed: int = Field(default=0, ge=0, lt=2**31)
    nested: bool = True
    stratify: bool = True
    holdout: float | None = Field(default=None, gt=0, lt=1)
    time: ByTime | None = None
    site: str | None = None
    rows: ByColumn | None = None
    external: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()

    @model_validator(mode="before")
    @classmethod
    def _group_is_the_datasets(cls, given: Any) -> Any:
        if isinstance(given, dict) and "group" in given:
            raise ConfigError(
                "`group` belongs under the dataset, and then holds for every split.", ("group",)
            )
        return given

    @model_validator(mode="after")
    def _one_scheme(self) -> Self:
        if len(self._named) > 1:
            raise ConfigError(f"Choose one of {' and '.join(self._named)}; use a second study for the other.")
        pairs = self.folds * (self.folds - 1) // 2
        if self.scheme == "folds":
            trainings = self.repeats * (self.folds + self.nested * pairs)
        else:
            trainings = self.repeats * (1 + self.nested * self.folds)
        if trainings > MAX_TRAININGS:
            raise ConfigError(
                f"This makes {trainings:,} training sets for each cell, and the limit is {MAX_TRAININGS:,}. "
                "Lower "
                "`folds` or `repeats`" + (", or set `nested: false`." if self.nested else ".")
            )
        return self

    @property
    def _named(self) -> list[str]:
        return [name for name in ("holdout", "time", "site", "rows", "external") if getattr(self, name)]

    @property
    def scheme(self) -> str:
        """One of folds, holdout, time, site, rows and external."""
        return self._named[0] if self._named else "folds"

    @property
    def fixed_test(self) -> bool:
        """Whether one model is trained on the development rows and scored on patients set aside."""
        return self.scheme in ("time", "rows", "external")


class Thinning(Strict):
    """Drop training events at random down to a share of the training rows."""

    share: float = Field(gt=0, lt=1)
    at_least: int = Field(default=1, ge=1)


class AsPublished(Strict):
    """A paper's own protocol, flaws included. Only a design can set this, never a user's study."""

    select_on_all_rows: bool = False
    score_on_training_rows: bool = False
    thin: Thinning | None = None


@dataclass(frozen=True)
class Protocol:
    validation: Validation
    impute: Impute = "median"
    as_published: AsPublished | None = None

    @property
    def label(self) -> str:
        return "as published" if self.as_published else "leak-free"

    @property
    def imputation(self) -> Choice:
        return choose("imputation", self.impute)

    @property
    def selects_once(self) -> bool:
        return self.as_published is not None and self.as_published.select_on_all_rows

    @property
    def plain(self) -> dict[str, Any]:
        return {
            "validation": self.validation.model_dump(mode="json", by_alias=True, exclude_none=True),
            "impute": self.impute,
            "as_published": self.as_published.model_dump() if self.as_published else None,
        }

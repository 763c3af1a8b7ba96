"""A scored cell, as comparisons see it. They ask what a pipeline does, never what its methods are called."""

from dataclasses import dataclass
from typing import Self

from cohortbench.plan.cells import Cell
from cohortbench.specs.declare import Axis
from cohortbench.store.predictions import Predictions, read_predictions
from cohortbench.store.records import Record, read_record

NONE = "none"
PLAIN_LOGISTIC = "none + logistic + none"


@dataclass(frozen=True, eq=False)
class Candidate:
    cell: Cell
    record: Record

    @classmethod
    def of(cls, cell: Cell) -> Self:
        return cls(cell, read_record(cell.path))

    def predictions(self) -> Predictions:
        """Read anew on each call: the predictions of all cells together may not fit in memory."""
        return read_predictions(self.cell.path, self.record)

    @property
    def ok(self) -> bool:
        return self.record.status == "ok"

    @property
    def label(self) -> str:
        return self.cell.label

    @property
    def name(self) -> str:
        """The classifier alone, if the pipeline has nothing else."""
        return self.label.removeprefix(f"{NONE} + ").removesuffix(f" + {NONE}") if self._plain else self.label

    @property
    def _plain(self) -> bool:
        return not (self.selects or self.resamples or self.moves_cut)

    @property
    def labels(self) -> dict[Axis, str]:
        return {choice.axis: choice.label for choice in self.cell.choices}

    def same_as(self, other: "Candidate") -> bool:
        return self.cell.recipe == other.cell.recipe

    @property
    def selects(self) -> bool:
        return self.cell.selector.name != NONE

    @property
    def resamples(self) -> bool:
        """Whether the model is fitted to anything but the rows as they are."""
        return not self.cell.resampling.can("leaves_rows")

    @property
    def moves_cut(self) -> bool:
        return not self.resamples and self.cell.resampling.name != NONE

    @property
    def relabels(self) -> bool:
        return self.cell.resampling.can("relabels")

    @property
    def is_logistic(self) -> bool:
        return self.cell.classifier.name == "logistic"

    @property
    def is_smooth_equation(self) -> bool:
        options = self.cell.classifier.options
        plain = options.get("shrink", True) and not options.get("tune") and not self._calibrated
        return self.cell.classifier.name in ("additive", "cox") and plain

    @property
    def uses_follow_up(self) -> bool:
        return "follow-up" in self.cell.classifier.spec.outcomes

    @property
    def can_be_saved(self) -> bool:
        return not any(each.is_own for choice in self.cell.choices for each in choice.family())

    @property
    def ignores_columns(self) -> bool:
        return self.cell.classifier.can("ignores_columns")

    @property
    def needs_correction(self) -> bool:
        """Whether its probabilities are those of another prevalence. Calibration has mapped them back."""
        return not self._calibrated and any(
            fold.fitted_prevalence != fold.training_prevalence for fold in self.record.folds
        )

    @property
    def complexity(self) -> tuple[float | str, ...]:
        """Orders cells from the simplest, by nothing that test rows or the config's order could change."""
        classifier = self.cell.classifier
        return (
            classifier.spec.complexity,
            self.resamples,
            bool(classifier.options.get("tune")) + self._calibrated,
            self.selects,
            sum(fold.feature_count for fold in self.record.folds),
            self.resamples or self.moves_cut,
            len(self.label),
            self.label,
        )

    @property
    def _calibrated(self) -> bool:
        return self.cell.classifier.options.get("calibrate", NONE) != NONE

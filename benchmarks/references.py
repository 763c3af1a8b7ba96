"""The designs' as-published means against reruns of the same protocols with the papers' own tools.

tests/fixtures/reference/README.md says how the reruns were made.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from cohortbench.analysis.papers.rerun import Rerun
from cohortbench.report.papers import desuky2016, khan2025, umar2021
from cohortbench.report.papers.layouts import ACCURACY, AUC, Line, Measure

RERUNS = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "reference" / "papers" / "reruns.csv"
MEASURES = {"accuracy": ACCURACY, "f1": Measure("f1", "F1", over_folds=True), "auc": AUC}
TOLERANCES = {
    "desuky2016": {"accuracy": 1.5, "f1": 0.06, "auc": 0.04},
    "umar2021": {"accuracy": 1.0},
    "khan2025": {"accuracy": 1.0, "auc": 0.01},
}
BARS = {"umar2021": 92, "khan2025": 87}  # the accuracy whose share of the splits is counted


@dataclass(frozen=True)
class Check:
    row: str
    measure: str
    reference: float
    here: float
    tolerance: float
    reference_reaching: float | None
    reaching: float | None

    @property
    def met(self) -> bool:
        return abs(self.here - self.reference) <= self.tolerance


def checks(design: str, rerun: Rerun) -> list[Check]:
    """For the reference rows whose cells the run has."""
    lines, found = {tuple(line.labels): line.as_published for line in _lines(design, rerun)}, []
    with RERUNS.open() as stream:
        rows = [row for row in csv.DictReader(stream) if row["design"] == design]
    for row in rows:
        measure, result = MEASURES[row["metric"]], lines[row["first"], row["second"]]
        if (mean := measure.mean(result)) is not None:
            shares = (
                (float(row["reaching"]), measure.reaching(result, BARS[design]))
                if row["reaching"]
                else (None, None)
            )
            label, tolerance = f"{row['first']}, {row['second']}", TOLERANCES[design][row["metric"]]
            found.append(Check(label, measure.heading, float(row["mean"]), mean, tolerance, *shares))
    return found


def _lines(design: str, rerun: Rerun) -> list[Line]:
    if design == "desuky2016":
        return desuky2016.lines(rerun)
    if design == "umar2021":
        return umar2021.lines(rerun)
    return [khan2025.line(rerun, khan2025.ALL, classifier) for classifier in khan2025.CLASSIFIERS]

"""The equation as a table from which a risk can be worked out by hand."""

import math
from collections.abc import Iterator

import numpy as np

from cohortbench.cohorts.cohort import Column
from cohortbench.methods.formula import Bounds, Incidence, Logistic, Lookup, Recalibration, Step
from cohortbench.methods.sums import Term
from cohortbench.models.equation import Equation, equation_of
from cohortbench.models.model_file import SavedModel
from cohortbench.report.tables.table import TextTable

Row = tuple[str, str, str, float]  # the sum, the predictor, the term and its coefficient

SHAPES = {
    "line": "Multiply a coefficient 'per unit' by the patient's value.",
    "levels": "Of the rows with 'is', take the patient's own.",
    "curve": "Between two rows with 'at', interpolate linearly; beyond the first or last, take that row.",
    "cubes": "In a cube, x is the patient's value, and a negative bracket counts as 0.",
}
NOT_CAUSES = "The coefficients describe prediction, not cause."


def equation_table(saved: SavedModel) -> TextTable | None:
    """In original units, with selection and recalibration folded in. None if the model is no sum of terms."""
    if (equation := equation_of(saved)) is None:
        return None
    sums, rows = equation.sums, list(_rows(equation))
    terms = [term for each in sums.values() for term in each.terms]
    totals = " and ".join(map(_in_words, equation.totals.values()))
    notes = [
        f"For the {totals}, add each predictor's part to the intercept.",
        *["Work out each component first, in the same way."] * bool(equation.components),
        *(words for shape, words in SHAPES.items() if any(term.shape == shape for term in terms)),
        *filter(None, map(_step_text, equation.steps)),
        NOT_CAUSES,
    ]
    first = int(len(sums) == 1)
    return TextTable(
        f"{saved.about.dataset}-model-equation",
        f"The equation for the risk of {saved.about.predicts}",
        ["Sum", "Predictor", "Term", "Coefficient"][first:],
        [row[first:] for row in rows],
        notes,
        _decimals(equation, terms),
    )


def _rows(equation: Equation) -> Iterator[Row]:
    for name, whole in equation.sums.items():
        yield _in_words(name), "Intercept", "", whole.intercept
        for term in whole.terms:
            column = equation.column_of(term)
            for words, value in zip(_term_texts(term, column), term.values.tolist(), strict=True):
                if not math.isnan(value):
                    yield _in_words(name), column.shown, words, value
    totals = list(map(_in_words, equation.totals.values()))
    for step in equation.steps:
        if isinstance(step, Incidence):
            for total, hazards in zip(totals, step.baseline.T.tolist(), strict=True):
                for at, hazard in enumerate(hazards, 1):
                    yield total, "Baseline hazard", f"in period {at}" * (len(hazards) > 1), hazard
        elif isinstance(step, Lookup):
            for score, risk in zip(step.scores.tolist(), step.risks.tolist(), strict=True):
                yield totals[0], "Calibrated risk", f"at {score:.8g}", risk


def _term_texts(term: Term, column: Column) -> list[str]:
    match term.shape:
        case "line":
            return ["per unit"]
        case "levels":
            return [f"is {level}" for level in column.levels]
        case "curve":
            return [f"at {knot:.10g}" for knot in term.knots]
    return [
        f"× ((x {'+' if knot < 0 else '−'} {abs(knot):.10g}) / {np.ptp(term.knots):.10g})³"
        for knot in term.knots
    ]


def _step_text(step: Step) -> str:
    match step:
        case Logistic():
            return "Risk = 1 / (1 + exp(−log odds))."
        case Incidence(baseline) if baseline.shape[1] == 1:
            return "Risk = 1 − exp(−baseline hazard × exp(log hazard))."
        case Incidence():
            return (
                "In each period, a = baseline hazard × exp(log hazard), and b is the same for the competing "
                "event. Start with a risk of 0 and S = 1. Period by period, add S × (1 − exp(−a − b)) × a / "
                "(a + b) to the risk, and then multiply S by exp(−a − b)."
            )
        case Lookup():
            return "Then look the result up among the rows 'Calibrated risk'."
        case Recalibration(slope, intercept):
            return f"Then multiply the log odds of that risk by {slope:.8g}, and add {intercept:.8g}."
        case Bounds(low, high) if max(low, 1 - high) > 1e-4:
            return f"Keep the risk between {low:.6f} and {high:.6f}."
    return ""


def _decimals(equation: Equation, terms: list[Term]) -> int:
    """Enough for a coefficient that multiplies a large number, such as a platelet count."""
    spans = [equation.column_of(term).span for term in terms if term.shape == "line"]
    largest = max((abs(end) for span in spans if span for end in span.usual), default=1)
    hazards = any(isinstance(step, Incidence) for step in equation.steps)
    return max(6 if hazards else 4, 3 + math.ceil(math.log10(largest)))


def _in_words(name: str) -> str:
    return name if name.startswith("component") else name.replace("_", " ")

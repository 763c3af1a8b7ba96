"""The equation as a function in Python and in R, each of which needs nothing else."""

import math
import textwrap

from cohortbench.cohorts.cohort import OTHER
from cohortbench.explaining.facts import origin, performance
from cohortbench.explaining.spellings import read_as
from cohortbench.explaining.templating import filled
from cohortbench.methods.sums import Term
from cohortbench.models.equation import Equation
from cohortbench.models.model_file import SavedModel


def equation_scripts(saved: SavedModel, equation: Equation) -> dict[str, str]:
    """By file name."""

    def by_level(term: Term) -> dict[str, float]:
        pairs = zip(equation.column_of(term).levels, term.values.tolist(), strict=True)
        return {level: value for level, value in pairs if not math.isnan(value)}

    sums, about = equation.sums, saved.about
    terms = [term for each in sums.values() for term in each.terms]
    used = {term.source for term in terms}
    columns = [column for at, column in enumerate(saved.columns) if at in used]
    said = [
        origin(about),
        f"Its cut-off is a risk of {about.threshold:.3g}.",
        *(f"{name}: {value}." for name, value in performance(about)),
        *saved.cautions,
    ]
    values = {
        "header": [
            line for each in (f"The risk of {about.predicts}.", *said) for line in textwrap.wrap(each, 108)
        ],
        "equation": equation,
        "sums": sums,
        "totals": list(equation.totals.values()),
        "shapes": {term.shape for term in terms},
        "columns": columns,
        "read_as": {each.name: found for each in columns if (found := read_as(each, saved.reading))},
        "by_level": by_level,
        "other": OTHER,
    }
    return {name: filled(f"{name}.jinja", **values) for name in ("equation.py", "equation.R")}

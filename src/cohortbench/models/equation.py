"""A model that is a sum of terms, arranged to be read: as a table, and as a function in Python and in R."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.cohorts.cohort import Column
from cohortbench.methods.formula import Incidence, Logistic, Step
from cohortbench.methods.sums import NoFormula, Sum, Term
from cohortbench.models.model_file import SavedModel


@dataclass(frozen=True, eq=False)
class Equation:
    """`steps` lead from the `totals` to the risk. Components, made from several columns, come before them."""

    columns: tuple[Column, ...]
    components: dict[Sum, str]  # each with its name
    totals: dict[Sum, str]
    steps: tuple[Step, ...]

    @property
    def sums(self) -> dict[str, Sum]:
        """By name, in the order in which they are worked out."""
        return {name: _tidied(each) for each, name in (self.components | self.totals).items()}

    def column_of(self, term: Term) -> Column:
        if isinstance(term.source, Sum):
            return Column(self.components[term.source], "numeric")
        return self.columns[term.source]


def equation_of(saved: SavedModel) -> Equation | None:
    if saved.formula is None:
        return None
    try:
        formula = saved.formula.equation()
    except NoFormula:
        return None
    sources = dict.fromkeys(term.source for each in formula.sums for term in each.terms)
    components = [each for each in sources if isinstance(each, Sum)]
    names = {Logistic: ["log_odds"], Incidence: ["log_hazard", "competing_log_hazard"]}
    return Equation(
        saved.columns,
        {each: f"component_{at}" for at, each in enumerate(components, 1)},
        dict(zip(formula.sums, names.get(type(formula.steps[0]), ["score"]), strict=False)),
        formula.steps,
    )


def _tidied(given: Sum) -> Sum:
    """In the order of the file's columns, and without terms that add nothing."""
    whole = given.from_first_levels()
    terms = [term for term in whole.terms if np.nan_to_num(term.values).any()]
    terms.sort(key=lambda term: np.inf if isinstance(term.source, Sum) else term.source)
    return replace(whole, terms=tuple(terms))

"""Clinical scores: their settings, and the published ones that are built in."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, FiniteFloat, model_validator

from cohortbench.config.formulas import parse_formula
from cohortbench.config.strict import Strict
from cohortbench.errors import ConfigError, unknown


@dataclass(frozen=True)
class Item:
    """One item of a published score. `term` gives its points from `x`, the value that the user maps to it."""

    meaning: str
    term: str = "x"
    typical: tuple[float, float] | None = None  # where a cohort's median lies in the right unit; None: yes/no
    proxy_points: float | None = None  # what it scores when a condition stands in for the measurement


BUILT_IN: dict[str, dict[str, Item]] = {
    # Morrow et al., Circulation 2000;102:2031
    "timi_stemi": {
        "age": Item("age in years", "2 * (x >= 65) + (x >= 75)", (15, 110)),
        "history": Item("diabetes, hypertension or angina"),
        "systolic": Item("systolic pressure in mmHg", "3 * (x < 100)", (50, 250), 3),
        "heart_rate": Item("heart rate per minute", "2 * (x > 100)", (30, 200), 2),
        "killip": Item("Killip class, 1 to 4", "2 * (x >= 2)", (1, 4), 2),
        "weight": Item("weight in kg", "x < 67", (30, 130), 1),
        "anterior": Item("anterior ST elevation or left bundle branch block"),
        "hours": Item("hours to treatment", "x > 4", (0.1, 24), 1),
    },
    # Antman et al., JAMA 2000;284:835
    "timi_nstemi": {
        "age": Item("age in years", "x >= 65", (15, 110), 1),
        "risk_factors": Item("number of risk factors for coronary disease", "x >= 3", (0, 5), 1),
        "stenosis": Item("known coronary stenosis of 50% or more"),
        "aspirin": Item("aspirin in the last 7 days"),
        "angina": Item("two or more episodes of angina in 24 hours"),
        "st_deviation": Item("ST deviation of 0.5 mm or more"),
        "markers": Item("raised cardiac markers"),
    },
    # Johnson et al., J Clin Oncol 2015;33:550
    "albi": {
        "bilirubin": Item("bilirubin in µmol/L (mg/dL x 17.1)", "0.66 * log10(x)", (4, 700)),
        "albumin": Item("albumin in g/L (g/dL x 10)", "-0.085 * x", (10, 60)),
    },
}
_NEEDS_EVERY_ITEM = ("albi",)


def _readable(text: str) -> str:
    parse_formula(text)
    return text


FormulaText = Annotated[str, AfterValidator(_readable)]


class Score(Strict):
    """One entry of `scores`: a column, a formula, a points table, or a built-in score with its items."""

    column: str | None = None
    formula: FormulaText | None = None
    points: dict[FormulaText, FiniteFloat] = {}  # noqa: RUF012
    score: str | None = None
    items: dict[str, FormulaText] = {}  # noqa: RUF012
    higher: Literal["riskier", "safer"] = "riskier"
    blanks: Literal["skip", "zero"] = "skip"
    note: str = ""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.column, self.formula, self.points, self.score))) != 1:
            raise ConfigError("Give exactly one of `column`, `formula`, `points` and `score`.")
        if self.score:
            self._check_items(self.score)
        elif self.items:
            raise ConfigError("`items` belongs to a built-in `score`.", ("items",))
        if self.blanks == "zero" and (self.column or self.formula or self.score in _NEEDS_EVERY_ITEM):
            raise ConfigError("`blanks: zero` is for scores that add up points.", ("blanks",))
        return self

    def _check_items(self, score: str) -> None:
        if score not in BUILT_IN:
            raise ConfigError(unknown("score", score, BUILT_IN), ("score",))
        known = BUILT_IN[score]
        for name, text in self.items.items():
            if name not in known:
                raise ConfigError(unknown(f"item of {score}", name, known), ("items", name))
            item = known[name]
            if item.typical and item.proxy_points is None and parse_formula(text).is_condition:
                raise ConfigError(f"Expected {item.meaning}, not a condition.", ("items", name))
        if not self.items or (score in _NEEDS_EVERY_ITEM and len(self.items) < len(known)):
            wanted = "; ".join(f"{name} ({item.meaning})" for name, item in known.items())
            raise ConfigError(f"Under `items`, give a column or formula for: {wanted}.")


def named_scores(given: Any) -> Any:
    """For `BeforeValidator`: `name: column` and a plain list of columns are short for `{column: ...}`."""
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list) and all(isinstance(each, str) for each in given):
        given = {each: each for each in given}
    if isinstance(given, dict):
        return {name: {"column": each} if isinstance(each, str) else each for name, each in given.items()}
    return {} if given is None else given

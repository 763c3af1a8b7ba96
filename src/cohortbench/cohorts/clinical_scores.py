"""Clinical scores, computed from a file's own columns. A condition is 1, 0, or NaN where it is unknown."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import ClinicalScore
from cohortbench.cohorts.external import SourceRows
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import NO, YES, Values, folded, is_numeral
from cohortbench.config.clinical_scores import BUILT_IN, Item, Score
from cohortbench.config.formulas import parse_formula
from cohortbench.errors import UserError, unknown
from cohortbench.words import counted, listing

Numbers = NDArray[np.float64]

_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power},
    **{ast.USub: np.negative, ast.UAdd: np.positive, ast.Eq: np.equal, ast.NotEq: np.not_equal},
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{"log": np.log, "log10": np.log10, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs},
    **{"min": np.minimum, "max": np.maximum},
}
_WORDS = {**dict.fromkeys(NO, 0), **dict.fromkeys(YES, 1), "i": 1, "ii": 2, "iii": 3, "iv": 4}


def read_scores(parts: Sequence[SourceRows], findings: Findings) -> tuple[ClinicalScore, ...]:
    """The development cohort's scores on every row. An external cohort may define its own by that name."""
    scores = []
    for name, score in parts[0].settings.scores.items():
        with findings.collecting(f"Score '{name}': "):
            values, note = compute(score, parts[0].records)
            pieces, notes = [values], [note]
            for part in parts[1:]:
                try:
                    values, theirs = compute(part.settings.scores[name], part.records)
                except UserError:
                    if part.settings.scores[name] is not score:
                        raise
                    values, theirs = np.full(len(part.records), np.nan), "Its columns do not give this score."
                pieces.append(values)
                notes += [f"In '{part.name}': {theirs}"] if theirs and theirs != note else []
            scores.append(ClinicalScore(name, np.concatenate(pieces), " ".join(notes).strip()))
    return tuple(scores)


def compute(score: Score, records: Records) -> tuple[Numbers, str]:
    """Each row's score, higher for more risk, and a note on what it lacks."""
    with np.errstate(all="ignore"):
        terms = np.array(_terms(score, _Reader(records)))
    unknowns = ~np.isfinite(terms)
    total = np.where(unknowns, 0 if score.blanks == "zero" else np.nan, terms).sum(axis=0)
    if np.isnan(total).all():
        raise UserError("No row has all that it needs. Leave out the item that is always blank.")
    notes = [*_item_notes(score), score.note]
    if count := int(unknowns.any(axis=0).sum()):
        fate = "the item scores 0 there" if score.blanks == "zero" else "those are not scored"
        notes.append(f"An item is missing in {counted(count, 'row')}; {fate}.")
    if score.higher == "safer":
        notes.append("Its sign is reversed, so that higher means more risk.")
    return -total if score.higher == "safer" else total, " ".join(filter(None, notes))


def _terms(score: Score, reader: "_Reader") -> list[Numbers]:
    if score.column:
        return [reader.number(ast.Name(score.column))]
    if score.formula:
        return [reader.number(parse_formula(score.formula).tree)]
    if score.score:
        return [_item(name, BUILT_IN[score.score][name], text, reader) for name, text in score.items.items()]
    return [points * reader.condition(parse_formula(text).tree) for text, points in score.points.items()]


def _item(name: str, item: Item, text: str, reader: "_Reader") -> Numbers:
    formula = parse_formula(text)
    if item.typical is None or formula.is_condition:
        return (item.proxy_points or 1) * reader.condition(formula.tree)
    x = reader.number(formula.tree)
    if np.isfinite(x).any() and not item.typical[0] <= (median := np.nanmedian(x)) <= item.typical[1]:
        raise UserError(
            f"The item `{name}` is {item.meaning}, but '{text}' has a median of {median:g}. Convert the unit "
            "in the formula, or give a condition."
        )
    alone = Records({"x": Values("x", x)}, reader.records.row_numbers)
    return _Reader(alone).number(parse_formula(item.term).tree)


def _item_notes(score: Score) -> list[str]:
    known = BUILT_IN.get(score.score or "", {})
    absent = [item.meaning for name, item in known.items() if name not in score.items]
    proxies = [
        name for name, text in score.items.items() if known[name].typical and parse_formula(text).is_condition
    ]
    notes = [f"Has {len(score.items)} of {len(known)} items; missing: {'; '.join(absent)}."] if absent else []
    return notes + (
        [f"Given as a condition, not measured: {listing(proxies, quote=False)}."] if proxies else []
    )


def _any(conditions: Sequence[Numbers]) -> Numbers:
    """True if one is true, even where another is unknown."""
    return np.where((np.array(conditions) == 1).any(axis=0), 1.0, reduce(np.maximum, conditions))


def _all(conditions: Sequence[Numbers]) -> Numbers:
    return 1 - _any([1 - each for each in conditions])


@dataclass(frozen=True)
class _Reader:
    """Walks a parsed formula."""

    records: Records

    def number(self, node: ast.expr) -> Numbers:
        match node:
            case ast.Constant(value=int() | float() as value):
                return np.full(len(self.records), float(str(value + 0)))
            case ast.Name(id=name):
                return self._column(self.records.column(name, "scores"))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return 1 - self.condition(operand)
            case ast.UnaryOp(op=operator, operand=operand):
                return _OPERATORS[type(operator)](self.number(operand))
            case ast.BinOp(left=left, op=operator, right=right):
                return _OPERATORS[type(operator)](self.number(left), self.number(right))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return _FUNCTIONS[name](*map(self.number, arguments))
            case ast.BoolOp(op=operator, values=operands):
                return (_any if isinstance(operator, ast.Or) else _all)(list(map(self.condition, operands)))
            case ast.Compare(left=left, ops=operators, comparators=rest):
                pairs = zip(operators, pairwise([left, *rest]), strict=True)
                return _all([self._compare(operator, *pair) for operator, pair in pairs])
        raise UserError(f"{ast.unparse(node)} is not a number. Compare words as in sex == 'male'.")

    def condition(self, node: ast.expr) -> Numbers:
        values = (
            self._column(self.records.column(node.id, "scores"), as_answer=True)
            if isinstance(node, ast.Name)
            else self.number(node)
        )
        if not np.isin(values[~np.isnan(values)], (0, 1)).all():
            text = ast.unparse(node)
            raise UserError(f"'{text}' is not coded yes/no or 0/1. Write a condition, such as {text} == 2.")
        return values

    def _column(self, values: Values, as_answer: bool = False) -> Numbers:
        """In arithmetic a label stands for the file's code; as a condition, Yes is yes whatever its code."""
        codes = {label: float(code) for code, label in values.file_codes.items() if is_numeral(code)}
        if values.categorical and not (as_answer and set(map(folded, values.words)) <= YES | NO):
            values = values.reworded(codes)
        if values.codes is None:
            return values.numbers
        meant = np.array([*(_WORDS.get(folded(word), np.nan) for word in values.words), np.nan])[values.codes]
        if (wrong := values.is_word & np.isnan(meant)).any():
            raise UserError(
                f"'{values.name}' is used as a number, but has {self.records.examples(values, wrong)}. "
                f"Compare words as in {values.name} == '{values.words[0]}'."
            )
        return np.where(values.is_word, meant, values.numbers)

    def _compare(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> Numbers:
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.List):
            found = _any(
                [self._compare(ast.Eq(), left, each) for each in right.elts] or [0 * self.number(left)]
            )
            return found if isinstance(operator, ast.In) else 1 - found
        match operator, left, right:
            case ast.Eq() | ast.NotEq(), ast.Name(id=name), ast.Constant(value=str(word)):
                values = self.records.column(name, "scores")
                if not (same := values.among([word])).any():
                    raise UserError(unknown(f"value of {name!r}:", word, values.labels.names))
                return np.where(values.blank, np.nan, same == isinstance(operator, ast.Eq))
            case ast.In() | ast.NotIn(), _, _:
                raise UserError("`in` needs a list, as in killip in [2, 3, 4].")
        one, other = self.number(left), self.number(right)
        return np.where(np.isnan(one) | np.isnan(other), np.nan, _OPERATORS[type(operator)](one, other))

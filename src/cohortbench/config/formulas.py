"""The small language of clinical scores: arithmetic and conditions on columns. It is parsed, never run."""

import ast
import re
from dataclasses import dataclass

from cohortbench.errors import ConfigError, unknown

FUNCTIONS = {"log": 1, "log10": 1, "exp": 1, "sqrt": 1, "abs": 1, "min": 2, "max": 2}
MAX_LENGTH = 2000
_ALLOWED = (
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.UnaryOp, ast.USub, ast.UAdd),
    *(ast.BoolOp, ast.And, ast.Or, ast.Not),
    *(ast.Compare, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq, ast.In, ast.NotIn),
    *(ast.Call, ast.Name, ast.Load, ast.Constant, ast.List),
)
_HELP = (
    "Use columns, numbers, + - * / **, comparisons, and, or, not, in [...] and the functions "
    f"{', '.join(FUNCTIONS)}. Put a column name with spaces or signs between `backticks`."
)


@dataclass(frozen=True)
class Formula:
    text: str
    tree: ast.expr  # the `id` of each name is a column or a function
    columns: tuple[str, ...]

    @property
    def is_condition(self) -> bool:
        negated = isinstance(self.tree, ast.UnaryOp) and isinstance(self.tree.op, ast.Not)
        return negated or isinstance(self.tree, ast.Compare | ast.BoolOp)


def parse_formula(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise ConfigError(f"A formula may have at most {MAX_LENGTH:,} characters.")
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        quoted[name := f"_column_{len(quoted)}"] = match[1]
        return name

    try:
        tree = ast.parse(" ".join(re.sub(r"`([^`]+)`", stand_in, text).split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        raise ConfigError(f"Cannot read the formula '{text}'. {_HELP}") from None
    nodes = list(ast.walk(tree))
    if not all(map(_allowed, nodes)):
        raise ConfigError(f"Cannot use the formula '{text}'. {_HELP}")
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
    for node in names:
        node.id = quoted.get(node.id, node.id)
    if not names:
        raise ConfigError(f"The formula '{text}' names no column.")
    return Formula(text, tree, tuple(dict.fromkeys(node.id for node in names)))


def _allowed(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id=name), args=arguments):
            if name not in FUNCTIONS:
                raise ConfigError(unknown("function", name, FUNCTIONS))
            return len(arguments) == FUNCTIONS[name]
        case ast.Call():
            return False
        case ast.Constant(value=value):
            return isinstance(value, int | float | str)
    return isinstance(node, _ALLOWED)

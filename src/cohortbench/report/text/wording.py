"""How numbers, lists and metrics are written for a reader. Imports no numerical library."""

import math
from collections.abc import Iterable

from cohortbench.config.protocol import Protocol
from cohortbench.config.sections import Metric
from cohortbench.report.tables.numbers import Rounded


def protocol_name(protocol: Protocol) -> str:
    """scores.csv says "as published", which a reader would take for the paper's own figure."""
    return "rerun" if protocol.as_published else "leak-free"


def metric_name(metric: Metric) -> str:
    return metric.spec.title


def ratio_name(ratio: float) -> str:
    return f"{ratio:.12g}:1"


def heading(text: str) -> str:
    """With a capital first letter and the rest unchanged, so that AUC stays AUC."""
    return text[:1].upper() + text[1:]


def in_words(items: Iterable[str], most: int | None = None, last: str = "and") -> str:
    """A list as in a sentence: a, b and c; past `most` items, a, b and 3 more."""
    given = list(items)
    if most and len(given) > most:
        given = [*given[:most], f"{len(given) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(given[:-1]), *given[-1:]]))


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def decimal(value: float, places: int = 2, signed: bool = False) -> str:
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def roughly(value: float, digits: int = 2) -> str:
    """So many significant digits, or the whole number where that has more."""
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = decimal(value, places)
    return text.rstrip("0").rstrip(".") if places else text


def percent(share: float) -> str:
    """With a decimal for rare events, where whole percents would hide a twofold error."""
    return f"{share:.{0 if 0.1 <= share <= 0.9 else 1}%}"


def p_text(p: float) -> str:
    """Rounded up, so that a p-value never looks smaller than it is."""
    return Rounded("<0.001" if p < 0.001 else f"{math.ceil(p * 1000 - 1e-9) / 1000:.3f}", estimate=p)

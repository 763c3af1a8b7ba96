"""An axis of a chart: its range, and the few ticks that there is room for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from cohortbench.report.figures.lettering import widest
from cohortbench.report.figures.style import GAP, TICK_SIZE
from cohortbench.report.text.wording import decimal

MOST_STEPS = 5


@dataclass(frozen=True)
class ChartAxis:
    """`whole` keeps ticks to whole numbers, and `names` stand at 0, 1, 2... in place of numbers."""

    label: str
    low: float = 0.0
    high: float = 1.0
    percent: bool = False
    log: bool = False
    whole: bool = False
    names: Sequence[str] = ()

    @classmethod
    def around(cls, label: str, values: ArrayLike, whole: bool = False) -> "ChartAxis":
        """From the round number below the finite values to the one above them."""
        given = np.asarray(values, dtype=float)
        given = given[np.isfinite(given)]
        low, high = (given.min(), given.max()) if len(given) else (0.0, 1.0)
        if math.isclose(low, high, abs_tol=1e-9):
            high = low + (1 if whole else 0.01)
        first, *_, last = _round_numbers(low, high, MOST_STEPS, whole)
        return cls(label, first, last, whole=whole)

    @classmethod
    def of_ratios(cls, label: str, values: ArrayLike, most: float = 20.0) -> "ChartAxis":
        """Logarithmic, from a half or less to two or more, and never beyond `most` either way."""
        given = np.clip(np.append(values, (0.54, 1.85)), 1.1 / most, most / 1.1)
        return cls(label, float(np.nanmin(given)) / 1.1, float(np.nanmax(given)) * 1.1, log=True)

    @classmethod
    def of_names(cls, label: str, names: Sequence[str]) -> "ChartAxis":
        return cls(label, -0.5, len(names) - 0.5, names=names)

    @property
    def tick_width(self) -> float:
        return widest(self.ticks().values(), TICK_SIZE)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def ticks(self, length: float = math.inf) -> dict[float, str]:
        """Texts by value, few enough to stand side by side along `length` points."""
        if self.names:
            return dict(enumerate(self.names))
        for steps in range(MOST_STEPS, 0, -1):
            ticks = self._log_ticks(steps) if self.log else self._linear_ticks(steps)
            apart = np.diff([self.share(value) for value in ticks])
            if (length * apart >= widest(ticks.values(), TICK_SIZE) + GAP / 2).all():
                return ticks
        return dict(list(ticks.items())[::2])

    def _linear_ticks(self, steps: int) -> dict[float, str]:
        values = _round_numbers(self.low, self.high, steps, self.whole)
        factor, unit = (100, "%") if self.percent else (1, "")
        places = max(-math.floor(math.log10(factor * (values[1] - values[0])) + 1e-6), 0)
        return {
            value: decimal(factor * value, places) + unit if round(factor * value, places) else "0"
            for value in self._inside(values)
        }

    def _log_ticks(self, steps: int) -> dict[float, str]:
        locator = LogLocator(subs=(1, 2, 5) if steps == MOST_STEPS else (1,), numticks=4 * steps)
        return {value: f"{value:g}" for value in self._inside(locator.tick_values(self.low, self.high))}

    def _inside(self, values: Sequence[float]) -> list[float]:
        slack = 1e-9 * (self.high - self.low)
        return [value for value in values if self.low - slack <= value <= self.high + slack]


def _round_numbers(low: float, high: float, steps: int, whole: bool) -> Sequence[float]:
    return MaxNLocator(steps, steps=(1, 2, 5, 10), integer=whole).tick_values(low, high)

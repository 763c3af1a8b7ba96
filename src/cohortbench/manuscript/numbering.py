"""Numbering tables and figures, and citing them by those numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from cohortbench.manuscript.blocks import Captioned
from cohortbench.report.exhibits import Exhibit
from cohortbench.report.figures.figure import Figure
from cohortbench.report.text.wording import in_words


@dataclass
class Numbering:
    """Tables and figures are counted apart, and so are those of the supplement."""

    datasets: Sequence[str]
    _counts: Counter[str] = field(default_factory=Counter)
    _given: list[tuple[str, str]] = field(default_factory=list)  # an exhibit's name, and its number

    def add(self, exhibit: Exhibit, dataset: str | None, supplementary: bool) -> Captioned:
        series = ("Figure " if isinstance(exhibit, Figure) else "Table ") + "S" * supplementary
        self._counts[series] += 1
        self._given.append((exhibit.name, number := f"{series}{self._counts[series]}"))
        return Captioned(exhibit, number, self._title(exhibit.title, dataset))

    def numbers(self, names: Sequence[str], datasets: Sequence[str]) -> list[str]:
        """Of the exhibits that these cohorts have. `names` are without the dataset's."""
        wanted = [f"{dataset}-{name}" for dataset in datasets for name in names]
        return [number for each in wanted for name, number in self._given if name == each]

    def cite(self, dataset: str, *names: str) -> str:
        """Such as " (Table 2 and Figure 3)", to end a sentence; or nothing."""
        numbers = self.numbers(names, [dataset])
        return f" ({in_words(numbers)})" if numbers else ""

    def _title(self, title: str, dataset: str | None) -> str:
        """It names its cohort only where there are several."""
        if dataset is None:
            return title
        title = title.removesuffix(f": {dataset}")
        return f"{title}: {dataset}" if self.datasets[1:] and f" of {dataset}" not in title else title

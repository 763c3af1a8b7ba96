"""Where a manuscript answers each item of TRIPOD+AI, and what it leaves to the author."""

from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field

from cohortbench.manuscript.numbering import Numbering
from cohortbench.report.tables.table import TextTable, Value

ALL = "All of it."
NOTE = (
    "The items are summed up in other words. Journals ask for the checklist itself, with page numbers: "
    "Collins et al., BMJ 2024;385:e078378."
)


class Item(BaseModel):
    """An entry of tripod.yaml, which explains the keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    item: str
    topic: str
    parts: tuple[str, ...] = Field((), alias="in")
    see: tuple[str, ...] = ()
    needs: str | None = None
    add: str = ""

    def row(self, numbering: Numbering) -> list[Value]:
        if self.needs and not numbering.numbers([self.needs], numbering.datasets):
            return [self.item, self.topic, "", "All of it, if it applies."]
        places = [*self.parts, *numbering.numbers(self.see, numbering.datasets)]
        left = self.add if places else f"{ALL} {self.add}".strip()
        return [self.item, self.topic, ", ".join(places), left.replace("`", "")]


def tripod_table(numbering: Numbering) -> TextTable:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    rows = [Item(**entry).row(numbering) for entry in entries]
    columns = ("Item", "Topic", "Answered in", "Left to the author")
    return TextTable("tripod", "Where each item of TRIPOD+AI is answered", columns, rows, [NOTE])

"""What a manuscript is made of, whatever file it is written to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from cohortbench.report.exhibits import Exhibit


@dataclass(frozen=True)
class Heading:
    text: str
    level: int  # 0 is the title


@dataclass(frozen=True)
class Paragraph:
    """A `prompt` speaks to the author, and is no part of the paper."""

    text: str
    kind: Literal["body", "bullet", "note", "prompt"] = "body"


@dataclass(frozen=True, eq=False)
class Captioned:
    exhibit: Exhibit
    number: str  # such as "Table S2"; empty for a paper's exhibit, whose title has the paper's own
    title: str

    @property
    def caption(self) -> str:
        return f"{self.number}. {self.title}" if self.number else self.title


Block = Heading | Paragraph | Captioned


@dataclass(frozen=True)
class Manuscript:
    blocks: Sequence[Block]
    grids: Sequence[Captioned]  # every cell's scores, which only the workbook has

    @property
    def captioned(self) -> list[Captioned]:
        return [*captioned(self.blocks), *self.grids]


def captioned(blocks: Iterable[Block]) -> list[Captioned]:
    return [each for each in blocks if isinstance(each, Captioned)]

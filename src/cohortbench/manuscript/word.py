"""A manuscript as a Word file."""

import io
from collections.abc import Collection, Mapping, Sequence

from docx.enum.section import WD_ORIENT
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.section import Section
from docx.shared import Pt

from cohortbench.manuscript import word_styles as styles
from cohortbench.manuscript.blocks import Block, Captioned, Heading, Manuscript, Paragraph, captioned
from cohortbench.manuscript.pictures import Picture
from cohortbench.manuscript.plain_text import plain, prose
from cohortbench.manuscript.table_layout import (
    MARGIN,
    PAGE,
    SIDEWAYS,
    UPRIGHT,
    TableLayout,
    TablePart,
    lay_out,
)
from cohortbench.report.figures.figure import Figure
from cohortbench.report.tables.table import TextTable

MOST_VALUES = 8000  # of a table; more would fill dozens of pages
KEPT_WHOLE = 25  # rows, up to which a table does not run over a page
TURN_BELOW = 0.75  # a figure is turned if, upright, it would have less than this share of its size
AROUND_PICTURE = 130.0  # points that a page keeps for a heading, the caption and the legend


def word_file(manuscript: Manuscript, pictures: Mapping[Captioned, Picture]) -> bytes:
    blocks, writer = manuscript.blocks, _Writer()
    layouts = {
        each: lay_out(table)
        for each in captioned(blocks)
        if isinstance(table := each.exhibit, TextTable)
        and len(table.rows) * len(table.columns) <= MOST_VALUES
    }
    wide = {each for each, layout in layouts.items() if layout.sideways}
    wide |= {
        each for each, shown in pictures.items() if _scale(shown, True) * TURN_BELOW > _scale(shown, False)
    }
    for block, sideways in zip(blocks, _orientations(blocks, wide), strict=True):
        writer.turn(sideways)
        if isinstance(block, Heading):
            writer.document.add_heading(plain(block.text), block.level)
        elif isinstance(block, Paragraph):
            writer.paragraph(block)
        elif isinstance(block.exhibit, Figure):
            writer.figure(block, block.exhibit, pictures[block])
        else:
            writer.table(block, block.exhibit, layouts.get(block))
    writer.document.save(stream := io.BytesIO())
    return stream.getvalue()


def _orientations(blocks: Sequence[Block], wide: Collection[Captioned]) -> list[bool]:
    """Whether each block is on a sideways page. Headings and notes go with what follows them."""
    sideways, found = False, []
    for block in reversed(blocks):
        if isinstance(block, Captioned):
            sideways = block in wide
        elif isinstance(block, Paragraph) and block.kind != "note":
            sideways = False
        found.append(sideways)
    return found[::-1]


def _scale(picture: Picture, sideways: bool) -> float:
    width, height = (SIDEWAYS, UPRIGHT) if sideways else (UPRIGHT, SIDEWAYS)
    return min(1, width / picture.width, (height - AROUND_PICTURE) / picture.height)


class _Writer:
    def __init__(self) -> None:
        self.document, self._sideways = styles.empty_document(), False
        self._set_page(self.document.sections[0])
        # Looking a style up by its name, for each cell, would take most of the time.
        self._cell_styles = [
            self.document.styles[name].style_id for name in (styles.TEXT_CELL, styles.NUMBER_CELL)
        ]

    def turn(self, sideways: bool) -> None:
        if sideways != self._sideways:
            self._sideways = sideways
            self._set_page(self.document.add_section())

    def paragraph(self, block: Paragraph) -> None:
        added = self.document.add_paragraph(prose(block.text), styles.PARAGRAPHS[block.kind])
        added.paragraph_format.keep_with_next = block.kind == "note" or None

    def figure(self, block: Captioned, figure: Figure, picture: Picture) -> None:
        self._caption(block.caption)
        scale = _scale(picture, self._sideways)
        run = self.document.add_paragraph(style=styles.PICTURE).add_run()
        run.add_picture(io.BytesIO(picture.png), Pt(scale * picture.width))
        run.element.xpath(".//wp:docPr")[0].set("descr", plain(block.title))
        self._notes([figure.caption])

    def table(self, block: Captioned, table: TextTable, layout: TableLayout | None) -> None:
        if layout is None:
            self._caption(block.caption)
            self._notes([f"With {len(table.rows):,} rows, this table is only in the workbook."])
            return
        for at, part in enumerate(layout.parts):
            self._caption(block.caption + " (continued)" * bool(at))
            self._grid(part, keep_with_notes=bool(table.notes) and part is layout.parts[-1])
        self._notes(table.notes)

    def _grid(self, part: TablePart, keep_with_notes: bool) -> None:
        grid = self.document.add_table(0, len(part.widths), styles.TABLE)
        grid.autofit = False
        for column, width in zip(grid.columns, part.widths, strict=True):
            column.width = Pt(width)
        last = len(part.rows) - 1
        for at, texts in enumerate(part.rows):
            row = grid.add_row()
            settings = row._tr.get_or_add_trPr()
            settings.extend(map(styles.element, ("cantSplit", "tblHeader") if at == 0 else ("cantSplit",)))
            keep = keep_with_notes if at == last else last <= KEPT_WHOLE or at in (0, 1, last - 1)
            for cell, text, numeric in zip(row.cells, texts, part.numeric, strict=True):
                [paragraph] = cell.paragraphs
                paragraph.paragraph_format.element.style = self._cell_styles[numeric]
                paragraph.paragraph_format.keep_with_next = keep or None
                paragraph.add_run(text)
                if at == 0:
                    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM

    def _caption(self, text: str) -> None:
        self.document.add_paragraph(plain(text), "Caption")

    def _notes(self, notes: Sequence[str]) -> None:
        if notes:
            self.document.add_paragraph(" ".join(map(prose, notes)), styles.NOTE)

    def _set_page(self, section: Section) -> None:
        section.orientation = WD_ORIENT.LANDSCAPE if self._sideways else WD_ORIENT.PORTRAIT
        section.page_width, section.page_height = map(Pt, PAGE[::-1] if self._sideways else PAGE)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(MARGIN)
        section.footer_distance = Pt(MARGIN / 2)

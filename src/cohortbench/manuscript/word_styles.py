"""An empty Word document with a manuscript's styles, so that an author can change the look in one place."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Pt, RGBColor
from docx.styles.style import ParagraphStyle

from cohortbench.manuscript.table_layout import FONT_SIZE, PADDING

FONT = "Arial"
TABLE, PICTURE, NOTE, PROMPT = "Journal Table", "Picture", "Note", "For the Authors"
TEXT_CELL, NUMBER_CELL = "Table Text", "Table Number"
PARAGRAPHS = {"body": "Normal", "bullet": "List Bullet", "note": NOTE, "prompt": PROMPT}
_SIZES = {  # of the letters, and of the space above and below, in points
    "Normal": (10, 0, 8),
    "Title": (18, 0, 12),
    "Heading 1": (14, 18, 6),
    "Heading 2": (12, 14, 4),
    "Heading 3": (10.5, 12, 4),
    "Caption": (9.5, 12, 4),
    PROMPT: (9.5, 0, 6),
    NOTE: (FONT_SIZE, 4, 4),
    PICTURE: (10.5, 0, 0),
    TEXT_CELL: (FONT_SIZE, 1.5, 1.5),
    NUMBER_CELL: (FONT_SIZE, 1.5, 1.5),
}
_RULE = 'w:val="single" w:sz="6" w:space="0" w:color="000000"'


def element(tag: str, attributes: str = "", content: str = "") -> BaseOxmlElement:
    """For what python-docx has no property. Never give it a user's text."""
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{content}</w:{tag}>")


def empty_document() -> Document:
    document = docx.Document()
    for name, sizes in _SIZES.items():
        _restyle(_style(document, name), *sizes)
    styles = document.styles
    styles["Normal"].paragraph_format.line_spacing = 1.15
    styles[NUMBER_CELL].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name in ("Caption", PICTURE):
        styles[name].paragraph_format.keep_with_next = True
    styles[NOTE].paragraph_format.keep_together = True
    shading = element("shd", 'w:val="clear" w:color="auto" w:fill="FFF4CE"')
    styles[PROMPT].element.pPr.insert(0, shading)
    styles.element.append(_table_style())
    footer = document.sections[0].footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer.paragraph_format.element.append(element("fldSimple", 'w:instr="PAGE"', "<w:r><w:t>1</w:t></w:r>"))
    _forget_template(document)
    return document


def _style(document: Document, name: str) -> ParagraphStyle:
    if name not in document.styles:
        document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Normal"]
    return document.styles[name]


def _restyle(style: ParagraphStyle, size: float, above: float, below: float) -> None:
    for fonts in style.element.xpath("w:rPr/w:rFonts"):  # a theme's font would win over ours
        fonts.getparent().remove(fonts)
    style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(above), Pt(below), 1.0


def _table_style() -> BaseOxmlElement:
    """Three rules and no grid, as journals print tables."""
    padding = "".join(f'<w:{side} w:w="{Pt(PADDING).twips}" w:type="dxa"/>' for side in ("left", "right"))
    return element(
        "style",
        'w:type="table" w:customStyle="1" w:styleId="JournalTable"',
        f'<w:name w:val="{TABLE}"/><w:basedOn w:val="TableNormal"/>'
        f"<w:tblPr><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>"
        f"<w:tblCellMar>{padding}</w:tblCellMar></w:tblPr>"
        '<w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr>'
        f"<w:tcPr><w:tcBorders><w:bottom {_RULE}/></w:tcBorders></w:tcPr></w:tblStylePr>",
    )


def _forget_template(document: Document) -> None:
    """python-docx starts from a file with an author, a date, a thumbnail and an old version of Word."""
    about = document.core_properties
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    relations = document.part.package.rels
    for key in [key for key, each in relations.items() if each.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")

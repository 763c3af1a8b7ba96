"""Everything that an export writes."""

from dataclasses import replace

from cohortbench.manuscript.blocks import Manuscript
from cohortbench.manuscript.pictures import pictures_of
from cohortbench.manuscript.word import word_file
from cohortbench.manuscript.workbook import workbook_file
from cohortbench.report.exhibits import exhibit_stems
from cohortbench.report.figures.figure import Figure

WORD_FILE, WORKBOOK = "manuscript.docx", "tables.xlsx"


def manuscript_files(manuscript: Manuscript) -> dict[str, bytes]:
    """The content of each file, by its path. A figure's name begins with its number, as journals ask."""
    figures = {each: each.exhibit for each in manuscript.captioned if isinstance(each.exhibit, Figure)}
    pictures = dict(zip(figures, pictures_of(figures.values()), strict=True))
    stems = exhibit_stems(
        replace(figure, name="-".join([*each.number.split(), figure.name[-100:]]))
        for each, figure in figures.items()
    )
    files = {WORD_FILE: word_file(manuscript, pictures), WORKBOOK: workbook_file(manuscript)}
    for stem, picture in zip(stems, pictures.values(), strict=True):
        files |= {f"{stem}.pdf": picture.pdf, f"{stem}.tiff": picture.tiff}
    return files

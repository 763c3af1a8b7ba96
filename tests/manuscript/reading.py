"""Reading exported files back, as their readers would."""

import html
import re

import docx
from docx.table import Table

from cohortbench.manuscript.blocks import Captioned, Manuscript


def word_tables(file):
    """The rows of each table, headings first, by its caption."""
    found, caption = {}, None
    for each in docx.Document(file).iter_inner_content():
        if isinstance(each, Table):
            found[caption] = [[" ".join(cell.text.split()) for cell in row.cells] for row in each.rows]
        else:
            caption = each.text
    return found


def word_text(file, heading):
    """The paragraphs of the paper below a main heading."""
    paragraphs = docx.Document(file).paragraphs
    starts = [at for at, each in enumerate(paragraphs) if each.style.name == "Heading 1"]
    start = next(at for at in starts if paragraphs[at].text == heading)
    below = paragraphs[start : starts[starts.index(start) + 1]]
    return " ".join(each.text for each in below if each.style.name == "Normal")


def page_text(markup):
    bare = re.sub(r"<(script|style|svg)\b.*?</\1>|<div id=\"files\".*|<[^>]+>", "", markup, flags=re.S)
    return html.unescape(bare)


def page_tables(markup):
    return [
        [
            [page_text(cell) for cell in re.findall(r"<t[hd] [^>]*>(.*?)</t[hd]>", row)]
            for row in re.findall(r"<tr.*?</tr>", table, flags=re.S)
        ]
        for table in re.findall(r"<table>.*?</table>", markup, flags=re.S)
    ]


def of_tables(*tables):
    return Manuscript([Captioned(each, "", each.title) for each in tables], [])

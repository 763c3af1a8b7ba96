import shutil
import subprocess

import pytest

from cohortbench.report.tables.latex import latex_text
from cohortbench.report.tables.table import TextTable, as_latex, as_markdown

# Latin, Greek and Cyrillic; punctuation, arrows and mathematics; some Chinese, and an emoji.
LETTERS = "".join(map(chr, [*range(0x500), *range(0x1E00, 0x2300), *range(0x4E00, 0x4E10), 0x1F600]))


def compile_tables(folder, tables, program="pdflatex"):
    if not shutil.which(program):
        pytest.skip(f"needs {program} on the PATH")
    body = "\n\\clearpage\n".join(tables)
    (folder / "all.tex").write_text(
        f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    )
    command = [program, "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("β-blocker", r"$\beta$-blocker"),
        ("\u00b5g and \u03bcg", r"$\mu$g and $\mu$g"),
        ("kg/m² ≥ 30", r"kg/m\textsuperscript{2} $\geq$ 30"),
        ("créatinine", r"cr\'{e}atinine"),
        ("年", r"\ifdefined\Umathchar 年\else{}(U+5E74)\fi{}"),
    ],
)
def test_a_letter_becomes_the_command_that_sets_it(text, latex):
    assert latex_text(text) == latex


def test_any_letter_compiles_in_a_title_a_heading_a_cell_and_a_note(tmp_path):
    texts = [LETTERS[at : at + 64] for at in range(0, len(LETTERS), 64)]
    tables = [TextTable("t", text, [text, "n"], [[text, 1], [text[::-1], 2]], [text]) for text in texts]
    compile_tables(tmp_path, map(as_latex, tables))


def test_every_table_of_a_report_compiles(reports, tmp_path):
    paths = [
        path for name in ("main", "many #1", "paper") for path in reports[name].folder.glob("tables/*.tex")
    ]
    assert len(paths) > 50
    compile_tables(tmp_path, (path.read_text() for path in paths))


def test_a_setting_in_a_note_is_set_as_code():
    table = TextTable("t", "T", ["x"], [[1]], ["Set `inner_folds: 3` for *this*."])
    assert r"Set \texttt{inner\_folds: 3} for {*}this{*}." in as_latex(table)
    assert r"Set `inner_folds: 3` for \*this\*." in as_markdown(table)

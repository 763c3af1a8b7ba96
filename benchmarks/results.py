"""Write docs/results.md from a finished run: python benchmarks/results.py [papers.yaml [docs/results.md]].

Prints each as-published mean beside that of a rerun with the paper's own tool, and exits 1 if one is out
of tolerance.
"""

import sys
from pathlib import Path

from references import BARS, TOLERANCES, Check, checks

from cohortbench.analysis.papers.rerun import reruns
from cohortbench.analysis.results import read_study
from cohortbench.errors import UserError
from cohortbench.home import HOME
from cohortbench.plan.plan import load_plan
from cohortbench.report.papers import FINDINGS, LAYOUTS
from cohortbench.report.tables.table import TextTable, as_markdown, as_text

FIRST_HEADING = "\n## "  # what stands before it is written by hand, and kept


HEADLINES = {
    "desuky2016": ("table-3", "table-4", "table-5"),
    "umar2021": ("accuracy",),
    "khan2025": ("quoted", "table-11", "external"),
    "hamidi2018": ("table-3", "table-4"),
    "aziida2019": ("table-4-3", "table-4-4", "clinical-score"),
}


def check_table(design: str, found: list[Check]) -> TextTable:
    columns = ["Row", "Measure", "Reference", "Here", "Difference", "Tolerance", "Met"]
    if design in BARS:
        columns += [f"Splits ≥ {BARS[design]}%, {whose} (%)" for whose in ("reference", "here")]
    rows = [
        [
            *(each.row, each.measure, each.reference, each.here, each.here - each.reference, each.tolerance),
            *("yes" if each.met else "NO", each.reference_reaching, each.reaching),
        ][: len(columns)]
        for each in found
    ]
    digits = [0, 0, 3, 3, 3, 2, 0, 1, 1][: len(columns)]
    return TextTable(
        design, f"{design}: as-published means against the reference", columns, rows, digits=digits
    )


def agreement(design: str, found: list[Check]) -> str:
    tool = (
        "WEKA"
        if design == "desuky2016"
        else "scikit-learn and XGBoost"
        if design == "khan2025"
        else "scikit-learn"
    )
    gaps = []
    for measure in dict.fromkeys(each.measure for each in found):
        worst = max(
            (each for each in found if each.measure == measure), key=lambda c: abs(c.here - c.reference)
        )
        gaps.append(f"{measure} {abs(worst.here - worst.reference):.2g} (tolerance {worst.tolerance:g})")
    met = sum(each.met for each in found)
    return f"{met} of {len(found)} means agree with a rerun in {tool}. Largest gaps: {'; '.join(gaps)}."


def main(config: Path = HOME / "papers.yaml", page: Path = HOME / "docs" / "results.md") -> int:
    opening = (HOME / "docs" / "results.md").read_text().partition(FIRST_HEADING)[0].strip()
    plan, sections, missed = load_plan(config), [opening], 0
    for study in plan.studies.values():
        design = study.settings.design
        for rerun in reruns(read_study(study)):
            lines = list(FINDINGS[design](rerun))
            if design in TOLERANCES and rerun.own and not rerun.quick:
                found = checks(design, rerun)
                print(as_text(check_table(design, found)), end="\n\n")
                lines.insert(0, agreement(design, found))
                missed += sum(not each.met for each in found)
            made = {exhibit.name: exhibit for exhibit in LAYOUTS[design](rerun)}
            sections += [
                f"## `{design}` on `{rerun.cohort_spec.name}`" + ("" if rerun.own else " (stand-in)"),
                "\n".join(f"- {line}" for line in lines),
                *(
                    as_markdown(made[f"{rerun.cohort_spec.name}-{name}"]).strip()
                    for name in HEADLINES[design]
                ),
            ]
    page.write_text("\n\n".join(sections) + "\n")
    print(f"Wrote {page}. Means out of tolerance: {missed}.")
    return int(missed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(*map(Path, sys.argv[1:])))
    except UserError as error:
        sys.exit(str(error))

"""`cohortbench explain`: a model's equation, points chart and calculator."""

from pathlib import Path

from cohortbench.errors import UserError
from cohortbench.explaining.calculator import calculator_page
from cohortbench.explaining.chart import chart_page
from cohortbench.explaining.scripts import equation_scripts
from cohortbench.models.equation import equation_of
from cohortbench.models.model_file import SavedModel, read_model
from cohortbench.report.tables.equation import equation_table
from cohortbench.report.tables.table import as_csv, as_markdown
from cohortbench.store.ownership import OwnedFolder

KIND = "explanation"
ALTERNATIVES = "Save another with `cohortbench fit --cell`: additive, blend, cox or a logistic regression."


def explain_model(model: Path, output: Path) -> list[str]:
    """Returns the lines to print."""
    saved = read_model(model)
    files = _files(saved)
    written = OwnedFolder(output).publish_asked(KIND, {name: text.encode() for name, text in files.items()})
    without = ["The model is no sum of terms, so no equation gives its risks."] * ("equation.py" not in files)
    return [*(f"Wrote {path}" for path in written), *without, *saved.cautions]


def _files(saved: SavedModel) -> dict[str, str]:
    pipeline = saved.about.pipeline
    if saved.about.holds_patient_rows:
        raise UserError(
            f"{pipeline} predicts from patients' own rows, which a calculator would give to everyone who has "
            f"the page. {ALTERNATIVES}"
        )
    chart = {"points.html": chart_page(saved)} if saved.about.points else {}
    if saved.formula is None and chart:
        return chart
    if saved.formula is None:
        raise UserError(
            f"{pipeline} is neither a sum of terms nor a blend, so it has no equation or calculator. "
            f"`cohortbench predict --reasons` explains its risks. {ALTERNATIVES}"
        )
    files = {"calculator.html": calculator_page(saved, saved.formula), **chart}
    if (equation := equation_of(saved)) and (table := equation_table(saved)):
        files |= {"equation.md": as_markdown(table), "equation.csv": as_csv(table)}
        files |= equation_scripts(saved, equation)
    return files

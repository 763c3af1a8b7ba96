"""`cohortbench predict`: risks and classes for new patients."""

import re
from collections.abc import Collection
from pathlib import Path

from cohortbench.cohorts.readers import file_bytes
from cohortbench.errors import UserError
from cohortbench.models.model_file import read_model
from cohortbench.models.predicting import new_patients, risks_of
from cohortbench.progress import say
from cohortbench.report.tables.table import TextTable, Value, as_csv
from cohortbench.store.writing import write_whole
from cohortbench.words import counted


def predict_file(
    model: Path,
    file: Path,
    output: Path | None,
    id_column: str | None = None,
    same_units: Collection[str] = (),
    reasons: bool = False,
    **layout: str | None,
) -> None:
    """`layout` has the new file's own `encoding`, `sheet`, `separator` and `decimal`."""
    if output and output.exists() and any(output.samefile(given) for given in (model, file)):
        raise UserError(f"Writing to {output} would overwrite an input. Choose another name.")
    if output and output.exists() and not _holds_risks(output):
        raise UserError(f"{output} exists and is not a file of risks. Choose another name with --output.")
    saved = read_model(model)
    records = new_patients(saved, file_bytes(file), file.name, **layout)
    risks = risks_of(saved, records, file.name, same_units, reasons)
    columns: dict[str, list[Value]] = {"row": risks.records.row_numbers.tolist()}
    if id_column:
        ids = risks.records.column(id_column, "--id")
        columns[f"{ids.name}_" if ids.name in (*columns, *risks.columns) else ids.name] = list(
            map(ids.text, range(len(ids)))
        )
    columns |= risks.columns
    text = as_csv(TextTable("risks", "", list(columns), list(zip(*columns.values(), strict=True))))
    if output:
        write_whole(output, text)
    else:
        print(text, end="")
    about = saved.about
    given = counted(sum(risk is not None for risk in columns["risk"]), "risk")
    say(
        "\n".join(
            [*risks.notes, f"{given} of {about.predicts}. Class 1 is a risk above {about.threshold:.3g}."]
        )
    )
    for caution in saved.cautions:
        say(caution)


def _holds_risks(path: Path) -> bool:
    """Whether it is empty, or was written by `predict`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(10_000)
    return not header or bool(re.search(rb",risk,class,blanks(,warning(,reasons)?)?$", header.rstrip()))

"""`cohortbench predict`: risks and classes for new patients."""

from pathlib import Path

from cohortbench.cohorts.apply import predictors_of, read_patients
from cohortbench.errors import UserError
from cohortbench.models.model_file import HOLDS_PATIENT_ROWS, read_model
from cohortbench.progress import say
from cohortbench.report.tables.table import TextTable, Value, as_csv
from cohortbench.store.writing import write_whole


def predict_file(
    model: Path,
    file: Path,
    output: Path | None,
    id_column: str | None,
    encoding: str | None,
    sheet: str | None,
) -> None:
    if output and output.exists() and any(output.samefile(given) for given in (model, file)):
        raise UserError(f"Writing to {output} would overwrite an input. Choose another name.")
    if output and output.exists() and not _holds_risks(output):
        raise UserError(f"{output} exists and is not a file of risks. Choose another name with --output.")
    saved = read_model(model)
    reading = saved.reading.model_dump() | {"encoding": encoding, "sheet": sheet}
    records = read_patients(file, saved.columns, reading)
    x, notes = predictors_of(records, saved.columns, reading, file.name)
    risks, classes = saved.model.predict(x)
    columns: dict[str, list[Value]] = {"row": records.row_numbers.tolist()}
    if id_column:
        ids = records.column(id_column, "--id")
        columns[ids.name] = [ids.text(row) for row in range(len(records))]
    # A risk that rests on imputed values should be seen to.
    columns |= {
        "risk": risks.tolist(),
        "class": classes.astype(int).tolist(),
        "blanks": (x != x).sum(axis=1).tolist(),
    }
    text = as_csv(TextTable("risks", "", list(columns), list(zip(*columns.values(), strict=True))))
    if output:
        write_whole(output, text)
    else:
        print(text, end="")
    about = saved.about
    event = f"'{about.outcome}' = {' or '.join(about.event)}"
    say("\n".join([*notes, f"{len(x):,} risks of {event}. Class 1 is a risk above {about.threshold:.3g}."]))
    if about.holds_patient_rows:
        say(HOLDS_PATIENT_ROWS)


def _holds_risks(path: Path) -> bool:
    """Whether it is empty, or was written by `predict`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(10_000)
    return not header or header.rstrip().endswith(b",risk,class,blanks")

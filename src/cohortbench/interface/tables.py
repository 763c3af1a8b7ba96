"""A study's CSV files as DataFrames."""

import csv
import io
import re

import pandas as pd

from cohortbench.report.tables.numbers import in_numbers
from cohortbench.report.tables.table import TextTable
from cohortbench.specs.metrics import METRICS

_GUARD = r"^'(?=[=@\t\r+-])"  # the apostrophe that keeps a spreadsheet from running text


def read_scores(content: bytes) -> pd.DataFrame:
    """Every digit is kept, and a dataset called NA or 2019 stays text."""
    texts = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    return pd.DataFrame(
        {
            name: column.replace("", "nan").astype(float)
            if name in (*METRICS, "cpu_seconds")
            else column.str.replace(_GUARD, "", regex=True)
            for name, column in texts.items()
        }
    )


def read_table(content: bytes) -> pd.DataFrame:
    """Format 1 wrote what the page shows, which is parsed here."""
    lines = csv.reader(io.StringIO(content.decode(), newline=""))
    headings, *rows = ([re.sub(_GUARD, "", cell) for cell in line] for line in lines)
    table = in_numbers(TextTable("", "", headings, rows))
    cells = [[float("nan") if cell is None else cell for cell in row] for row in table.rows]
    return pd.DataFrame(cells, columns=table.columns)

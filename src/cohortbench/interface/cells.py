"""Which of a study's datasets and cells a user means."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from cohortbench.errors import UserError, unknown
from cohortbench.store.layout import COMPANIONS


def chosen_dataset(scores: pd.DataFrame, name: str | None) -> str:
    names = list(scores["dataset"].unique())
    if name is None and len(names) > 1:
        raise UserError(f"Say which dataset with `dataset`: {', '.join(names)}.")
    if name is not None and name not in names:
        raise UserError(unknown("dataset", name, names))
    return name or names[0]


def named_cell(
    scores: pd.DataFrame, uses: Sequence[str], cell: object, dataset: str | None
) -> tuple[str, str]:
    """The dataset and the score file. Cells that only the report needed are among the files that it `uses`."""
    named = cell.get("file") if isinstance(cell, pd.Series) else cell
    if not isinstance(named, str):
        raise UserError(
            "Name a cell by a row of `scores`, its `file`, or a label such as 'none + logistic + rose'."
        )
    if named.endswith(".json"):
        if named not in {*scores["file"], *uses}:
            raise UserError(f"No cell of this study has the file {named}. Take it from a current scores.csv.")
        return PurePosixPath(named).parts[-3], named
    dataset = chosen_dataset(scores, dataset)
    files = {
        f"none + {PurePosixPath(file).name.partition('-')[0]} + none": file
        for file in uses
        if file.startswith(f"{COMPANIONS}/{dataset}/")
    }
    own = scores[(scores["dataset"] == dataset) & (scores["protocol"] == "leak-free")]
    files |= dict(
        zip(own["selector"] + " + " + own["classifier"] + " + " + own["resampling"], own["file"], strict=True)
    )
    spaceless = {"".join(label.split()): file for label, file in files.items()}
    for label in (wanted := "".join(named.split()), f"none+{wanted}+none"):
        if label in spaceless:
            return dataset, spaceless[label]
    raise UserError(unknown("cell", named, files))

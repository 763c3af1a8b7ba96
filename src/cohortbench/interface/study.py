"""A finished study. Each part imports its libraries when it is asked for, which keeps `load` quick."""

import json
import os
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cohortbench.errors import UserError, unknown
from cohortbench.interface.notebooks import verdict_html
from cohortbench.store.studies import REPORT, SCORES, SUMMARY, StudyFolder

if TYPE_CHECKING:
    import pandas as pd

    from cohortbench.interface.model import Model
    from cohortbench.plan.plan import Plan

WINNER = "winner"


class Study:
    """The scores, tables and verdict as they were when it was loaded, whatever is run afterwards."""

    def __init__(self, folder: StudyFolder, config: Path | None) -> None:
        self.folder, self.name = folder.path, owner.study if (owner := folder.owner) else folder.path.name
        self._config, summary = config, folder.path / SUMMARY
        self._scores = (folder.path / SCORES).read_bytes()
        self._summary = summary.read_bytes() if summary.is_file() else None
        self._tables = {path.stem: path.read_bytes() for path in sorted(folder.path.glob("tables/*.csv"))}
        self._uses = manifest.uses if (manifest := folder.manifests().get("scores")) else []

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """scores.csv: a row per cell."""
        from cohortbench.interface.tables import read_scores

        return read_scores(self._scores)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json: for each dataset its size, the recommended model, the winner and the verdict."""
        if self._summary is None:
            raise UserError(f"'{self.name}' has scores but no report yet. Run the workflow to its end.")
        return dict(json.loads(self._summary))

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._tables)

    def table(self, name: str) -> "pd.DataFrame":
        """A table of the report, in numbers. With one dataset, its name may be left off the table's."""
        from cohortbench.interface.tables import read_table

        # A name that had to change for the file system ends in a hash.
        starts = "|".join(re.sub(r"[^A-Za-z0-9_-]+", "_", each).lstrip("-") for each in self.summary)
        short = re.compile(f"({starts})-{re.escape(name)}(-[0-9a-f]{{6}})?")
        found = [name] if name in self._tables else list(filter(short.fullmatch, self._tables))
        if len(found) != 1:
            several = f"Say which table: {', '.join(found)}."
            raise UserError(several if found else unknown("table", name, self._tables))
        return read_table(self._tables[found[0]])

    def predictions(
        self, cell: "str | pd.Series | None" = None, *, dataset: str | None = None, by_split: bool = False
    ) -> "pd.DataFrame":
        """Each tested patient's risk, from models that had not seen them, averaged over repeats.

        These are the recommended model's, unless `cell` names another: "winner", a row of `scores` or its
        `file`, or a label such as "none + logistic + rose". `by_split` gives a row for every test.
        """
        from cohortbench.interface import predictions
        from cohortbench.interface.patients import stored_patients

        results = self.folder.parent
        if cell is None and "model" in self.summary[name := self._dataset(dataset)]:
            from cohortbench.interface.replanning import recommended_risks

            tested = recommended_risks(self._plan().studies[self.name], name)
        else:  # format 1 recommended no model but its winner
            tested = predictions.of_cell(results / self._file(WINNER if cell is None else cell, dataset))
        return predictions.as_frame(tested, stored_patients(results, self._uses, tested), by_split)

    def model(self, cell: "str | pd.Series | None" = None, *, dataset: str | None = None) -> "Model":
        """The model that `cohortbench fit` would save: the recommended one, unless `cell` names another.

        Without its config, as when the study's folder was shared, it is the model that was saved there.
        """
        from cohortbench.interface.model import Model, load_model
        from cohortbench.interface.replanning import fitted

        named = _named(cell) if cell is not None else None
        dataset = Path(named).parts[-3] if named and named in self._files else self._dataset(dataset)
        saved = self.folder / f"{dataset}.model"
        if named is None and saved.is_file() and not (self._config and self._config.is_file()):
            return load_model(saved)
        return Model(fitted(self._plan(), self.name, dataset, named))

    @property
    def _files(self) -> list[str]:
        return list(self.scores["file"])

    def _plan(self) -> "Plan":
        from cohortbench.interface.replanning import replanned

        return replanned(self._config, self.folder.parent, self.name, self._files)

    def _dataset(self, name: str | None) -> str:
        names = list(self.scores["dataset"].unique())
        if name is None and len(names) > 1:
            raise UserError(f"Say which dataset with `dataset`: {', '.join(names)}.")
        if name is not None and name not in names:
            raise UserError(unknown("dataset", name, names))
        return name or names[0]

    def _file(self, cell: "str | pd.Series", dataset: str | None) -> str:
        if (named := _named(cell)) in self._files:
            return named
        dataset, scores = self._dataset(dataset), self.scores
        if named == WINNER:
            if not (winner := self.summary[dataset]["winner"]):
                raise UserError(f"'{self.name}' has no winner on '{dataset}'. Name a cell.")
            return str(winner["cell"])
        own = scores[(scores["dataset"] == dataset) & (scores["protocol"] == "leak-free")]
        files = {
            f"{row.selector} + {row.classifier} + {row.resampling}": row.file for row in own.itertuples()
        }
        if named not in files:
            raise UserError(unknown("cell", named, files))
        return str(files[named])

    def __repr__(self) -> str:
        lines = [f"Study '{self.name}'"]
        for dataset, entry in self._verdicts.items():
            headline, *cautions = entry["headline"] or [f"{entry['rows']:,} rows."]
            lines += [f"  {dataset}: {headline}", *(f"    {each}" for each in cautions)]
        return "\n".join([*lines, f"  {self._where}"])

    def _repr_html_(self) -> str:
        return verdict_html(self.name, self._verdicts, self._where)

    @property
    def _verdicts(self) -> dict[str, Any]:
        return {} if self._summary is None else self.summary

    @property
    def _where(self) -> str:
        folder = Path(os.path.relpath(self.folder)) if self.folder.is_relative_to(Path.cwd()) else self.folder
        return (
            f"The report is {folder / REPORT}." if self._summary else f"{folder / SCORES} has no report yet."
        )


def _named(cell: "str | pd.Series") -> str:
    if not isinstance(named := cell.get("file") if hasattr(cell, "get") else cell, str):
        raise UserError(
            "Name a cell by a row of `scores`, its `file`, or a label such as 'none + logistic + rose'."
        )
    return named

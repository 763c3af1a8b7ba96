"""A results folder, read from Python. Nothing is written to it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from cohortbench.errors import UserError, unknown
from cohortbench.interface.study import Study
from cohortbench.store.layout import RESERVED
from cohortbench.store.studies import SCORES, StudyFolder

_SCORES_BEGIN = b"dataset,selector,classifier,resampling,"


class UnknownStudyError(UserError, KeyError):
    __str__ = UserError.__str__  # a KeyError would put the sentence in quotes


class Results(Mapping[str, Study]):
    """Studies by name."""

    def __init__(self, folder: Path, studies: Mapping[str, Study]) -> None:
        self.folder, self._studies = folder, studies

    def __getitem__(self, name: str) -> Study:
        if name not in self._studies:
            raise UnknownStudyError(unknown("study", name, self._studies))
        return self._studies[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._studies)

    def __len__(self) -> int:
        return len(self._studies)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values())) or f"No study has scores in {self.folder}."

    def _repr_html_(self) -> str | None:
        return "".join(study._repr_html_() for study in self.values()) or None


def results_of(config: Path, folders: Mapping[str, Path]) -> Results:
    """The studies of one config, by their names in it. After a dry run, some may have no scores."""
    studies = {name: Study(StudyFolder(path), config) for name, path in folders.items() if _has_scores(path)}
    return Results(next(iter(folders.values())).parent, studies)


def load_results(path: Path) -> Results:
    """Every study, by the name of its folder. A study's own folder will do, as that is what gets shared."""
    path = path.expanduser().resolve()
    if not path.is_dir():
        raise UserError(f"There is no folder {path}. Name the `results` folder of a finished run.")
    folders = [path] if _has_scores(path) else sorted(each for each in path.iterdir() if _has_scores(each))
    if not (folders := [each for each in folders if each.name not in RESERVED]):
        raise UserError(f"{path} holds no study with a {SCORES}. Run the workflow first.")
    results, studies = folders[0].parent, {}
    for folder in map(StudyFolder, folders):
        config = folder.owner and folder.owner.config
        studies[folder.path.name] = Study(folder, results / config if config else None)
    return Results(results, studies)


def _has_scores(folder: Path) -> bool:
    """A folder of format 1 has no other mark."""
    try:
        with (folder / SCORES).open("rb") as scores:
            return scores.read(len(_SCORES_BEGIN)) == _SCORES_BEGIN
    except OSError:
        return False

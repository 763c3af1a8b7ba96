"""What reading a cohort turns up: problems, which stop the run together, and notes, which do not."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cohortbench.errors import UserError
from cohortbench.words import counted

FOLLOW_UP_TIME = "the follow-up time"
MAX_SHOWN = 40
# Reasons to leave a column out that lose nothing.
IDENTIFIER, DATE, BOOKKEEPING = "an identifier", "a date", "REDCap's bookkeeping"
UNLISTED = "not listed under `predictors`"


@dataclass(frozen=True)
class Remedy:
    """A setting that settles a problem safely, so that `cohortbench init` can write it into the config."""

    setting: str
    column: str
    why: str
    values: tuple[object, ...] = ()  # for `missing`


class ProblemError(UserError):
    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class CohortError(UserError):
    """Every problem of one cohort."""

    def __init__(self, message: str, remedies: tuple[Remedy, ...] = ()) -> None:
        super().__init__(message)
        self.remedies = remedies


@dataclass
class Findings:
    subject: str  # such as "Dataset 'registry'"
    problems: list[str] = field(default_factory=list)
    remedies: list[Remedy] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    exclusions: list[tuple[int, str]] = field(default_factory=list)

    def exclude(self, count: int, which: str, remark: str = "") -> None:
        """`which` follows a number of rows, as in "with no outcome"."""
        if count:
            self.exclusions.append((int(count), which))
            self.notes.append(f"Left out: {counted(int(count), 'row')} {which}. {remark}".strip())

    def problem(self, message: str, remedy: Remedy | None = None) -> None:
        self.problems.append(message)
        if remedy:
            self.remedies.append(remedy)

    @contextmanager
    def collecting(self, prefix: str = "") -> Iterator[None]:
        """Record a `UserError` raised in the block and go on, so that one run shows every problem."""
        try:
            yield
        except UserError as error:
            self.problem(f"{prefix}{error}", getattr(error, "remedy", None))

    def absorb(self, other: "Findings") -> None:
        self.problems += [f"{other.subject}: {each}" for each in other.problems]
        self.notes += [f"{other.subject}: {each}" for each in other.notes]
        self.exclusions += [(count, f"{which} ({other.subject})") for count, which in other.exclusions]

    def error(self) -> CohortError:
        problems = list(dict.fromkeys(self.problems))
        lines = [f"  {number}. {problem}" for number, problem in enumerate(problems[:MAX_SHOWN], 1)]
        if len(problems) > MAX_SHOWN:
            lines.append(f"  ... and {len(problems) - MAX_SHOWN:,} more.")
        several = "\n".join([f"{self.subject} has {len(problems):,} problems:", *lines])
        message = f"{self.subject}: {problems[0]}" if len(problems) == 1 else several
        return CohortError(message, tuple(self.remedies))

    def stop_on_problems(self) -> None:
        if self.problems:
            raise self.error()

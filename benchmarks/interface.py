"""The Python interface against its targets: python benchmarks/interface.py."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from tabulate import tabulate
from timing import RATIOS, machine, snakemake, timed

Rows = Iterator[tuple[str, float, float | None]]  # what, seconds and target
REPEATS = 5


def seconds_of(statement: str, folder: Path, before: str = "") -> float:
    """The median over new interpreters, without their own start."""
    code = (
        f"import time\n{before}\nstart = time.perf_counter()\n{statement}\nprint(time.perf_counter() - start)"
    )
    command = [sys.executable, "-c", code]
    return statistics.median(float(subprocess.check_output(command, cwd=folder)) for _ in range(REPEATS))


def importing(folder: Path) -> Rows:
    yield "import cohortbench", seconds_of("import cohortbench", folder), 0.1


def loading(folder: Path) -> Rows:
    study = {
        "datasets": ["cleveland"],
        "selectors": [{"chi2": {"k": list(range(1, 11))}}],
        "classifiers": [{"logistic": {"c": [1.05**power for power in range(-100, 100)]}}],
        "resampling": [{"threshold": {"ratio": RATIOS}}],
        "validation": {"folds": 3, "repeats": 1, "nested": False},
    }
    snakemake(folder, {"studies": {"main": study}})
    load = "import cohortbench; study = cohortbench.load()['main']; study.summary"
    scores = f"{load}; assert len(study.scores) == 10_000"
    yield "load of 10,000 cells", seconds_of(load, folder), 1
    yield "  with its scores, and the import of pandas", seconds_of(scores, folder), 1
    yield "  with its scores, where pandas is imported", seconds_of(scores, folder, "import pandas"), 1


def running(folder: Path) -> Rows:
    """Whole processes, taking turns so that a busy machine slows them alike."""
    config = {"studies": {"main": {"datasets": ["hepatitis"], "classifiers": ["logistic", "gaussian_nb"]}}}
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    ways = {
        "the command line": ["-m", "cohortbench", "run", "my.yaml", "--cores", "2"],
        "a file": ["-c", "import cohortbench; cohortbench.run('my.yaml', cores=2)"],
        "a dictionary": ["-c", f"import cohortbench; cohortbench.run({config}, cores=2)"],
    }
    times: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(REPEATS):
        for way, arguments in ways.items():
            shutil.rmtree(folder / "results", ignore_errors=True)
            times[way].append(timed([sys.executable, *arguments], folder).seconds)
    base = statistics.median(times.pop("the command line"))
    yield "run from the command line", base, None
    for way, each in times.items():
        yield f"  more from Python, of {way}", statistics.median(each) - base, 0.5


if __name__ == "__main__":
    rows = []
    for part in (importing, loading, running):
        with tempfile.TemporaryDirectory() as folder:
            rows += [
                (*row, row[2] and ("met" if row[1] < row[2] else "missed")) for row in part(Path(folder))
            ]
    print(machine(), tabulate(rows, ["What", "Seconds", "Target", ""], "pipe", floatfmt=".2f"), sep="\n\n")

"""CPU time and peak memory of reading and checking a CSV file, each in a fresh process, imports included.

    python benchmarks/reading.py

Targets: 50,000 x 100 in under 6 s and 1 GB; ten times the rows in at most twelve times the time and memory;
a file past a limit refused in seconds. Exits non-zero on a miss.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BLOCK = 10_000  # rows made at a time


def write_registry(path: Path, rows: int, columns: int) -> None:
    """An ID, an outcome, and measurements, counts, flags and words, with 3% blanks in every third column."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    random = np.random.default_rng(0)
    with path.open("wb") as stream:
        for start in range(0, rows, BLOCK):
            count = min(BLOCK, rows - start)
            table = {"patient_id": np.arange(start, start + count), "died": (random.random(count) < 0.1) * 1}
            for at in range(columns - 2):
                if at % 10 < 6:
                    cells = random.normal(100, 20, count).round(3)
                elif at % 10 < 9:
                    cells = random.integers(0, 2 if at % 2 else 90, count)
                else:
                    cells = random.choice(["never", "former", "current"], count)
                table[f"x{at}"] = pa.array(cells, mask=random.random(count) < (0 if at % 3 else 0.03))
            pyarrow.csv.write_csv(pa.table(table), stream, pyarrow.csv.WriteOptions(include_header=not start))


def read_once(path: str) -> None:
    from cohortbench.config.datasets import Dataset
    from cohortbench.errors import UserError
    from cohortbench.plan.cohort_specs import CohortSpec
    from cohortbench.plan.sources import resolve

    try:
        source = resolve("registry", {"registry": Dataset(path=path, outcome="died")}, Path())
        from cohortbench.cohorts.load import load

        result = "{:,} x {:,}".format(*load(CohortSpec(source)).x.shape)
    except UserError:
        result = "refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([time.process_time(), peak / 1e9, result]))


def in_new_process(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(rows: int, columns: int) -> tuple[float, float, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "registry.csv"
        # Not in this process, whose peak memory a child would inherit.
        in_new_process("write", path, rows, columns)
        seconds, gigabytes, result = json.loads(in_new_process("read", path))
    print(f"{rows:>9,} x {columns:<6,} {seconds:6.1f} s {gigabytes:5.2f} GB  {result}")
    return seconds, gigabytes, result


def main() -> int:
    base, tenfold, wide = measure(50_000, 100), measure(500_000, 100), measure(200, 20_000)
    too_long = measure(2_100_000, 4)
    print(
        f"Ten times the rows: {tenfold[0] / base[0]:.1f} x the time, {tenfold[1] / base[1]:.1f} x the memory"
    )
    targets = {
        "every file within the limits is read": "refused" not in (base[2], tenfold[2], wide[2]),
        "50,000 x 100 in under 6 s and 1 GB": base[0] < 6 and base[1] < 1,
        "ten times the rows cost at most twelve times": max(tenfold[0] / base[0], tenfold[1] / base[1]) <= 12,
        "a file past a limit is refused in seconds": too_long[2] == "refused" and too_long[0] < 5,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", file, rows, columns]:
            write_registry(Path(file), int(rows), int(columns))
        case ["read", file]:
            read_once(file)
        case _:
            sys.exit(main())

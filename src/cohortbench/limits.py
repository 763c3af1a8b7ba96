"""How large a cohort and a config may be."""

from cohortbench.errors import ConfigError, Place

MAX_BYTES = 2 * 10**9
MAX_ROWS = 2_000_000
MAX_COLUMNS = 25_000
MAX_VALUES = 120_000_000  # rows x columns, each held as 8 bytes by every job
MAX_WORKBOOK_BYTES = 500 * 10**6  # unzipped; every cell of a workbook becomes a Python object
MANY_LEVELS, ROWS_FOR_CODES = 64, 5000  # past both, some methods keep a column as codes, not indicators
FEWEST_SHOWN = 5  # patients with a value, at a site or in a count, below which it is hidden

MAX_CELLS = 200_000
MAX_CHOICES = 10_000  # on one axis of a study
MAX_TUNED = 2_000  # points of a tuning grid
MAX_STEPS = 20  # of a chain
MAX_RISK_CUTS = 7
MAX_ADDED = 20  # columns under `added_value`
MAX_TRAININGS = 20_000  # training sets of one cell
MAX_TRAINING_ROWS = 500_000_000  # in all of them, each held as 8 bytes
MAX_CONFIG_VALUES = 200_000  # with every YAML alias written out
MAX_CONFIG_DEPTH = 40


def check_count(count: int, limit: int, what: str, place: Place = ()) -> None:
    if count > limit:
        raise ConfigError(f"This makes {count:,} {what}, and the limit is {limit:,}. Ask for fewer.", place)


def check_size(file: str, *, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse a file that is past a limit, with whatever is known of it so far."""
    for count, limit, unit in (
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_VALUES, "values (rows x columns)"),
    ):
        if count > limit:
            raise ConfigError(
                f"{file} has {count:,} {unit}, and the limit is {limit:,}. Export fewer rows or columns."
            )


def count_to_mask_by(rows: int, patients: int) -> int:
    """Where patients have several rows, a count is as small as its patients are few."""
    return patients if patients < FEWEST_SHOWN else rows

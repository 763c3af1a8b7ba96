"""How large a cohort may be."""

from cohortbench.plan.errors import ConfigError

MAX_BYTES = 2 * 10**9
MAX_ROWS = 2_000_000
MAX_COLUMNS = 25_000
MAX_VALUES = 120_000_000  # rows x columns, each held as 8 bytes by every job
MAX_WORKBOOK_BYTES = 500 * 10**6  # unzipped; every cell of a workbook becomes a Python object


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

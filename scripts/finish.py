"""Print the top rows, and fail if a cell did."""

from cohortbench.cli import jobs

jobs.start(jobs.finish)

"""Read and check every cohort before any fitting."""

from cohortbench.cli import jobs

jobs.start(jobs.check)

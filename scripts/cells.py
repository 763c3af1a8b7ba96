"""Compute one batch of cells."""

from cohortbench.cli import jobs

jobs.start(jobs.cells)

"""Write a study's summary, tables, figures and report."""

from cohortbench.cli import jobs

jobs.start(jobs.report)

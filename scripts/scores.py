"""Write a study's scores.csv."""

from cohortbench.cli import jobs

jobs.start(jobs.scores)

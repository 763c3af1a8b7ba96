"""Write a study's scores.csv."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.scores)

"""Read and check every cohort before any fitting."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.check)

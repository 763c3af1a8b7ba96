"""Write a study's summary, tables, figures and report."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.report)

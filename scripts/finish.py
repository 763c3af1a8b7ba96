"""Print the top rows, and fail if a cell did."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.finish)

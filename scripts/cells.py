"""Compute one batch of cells."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.cells)

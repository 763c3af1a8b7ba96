"""Fit a study's recommended model for one dataset, and appraise it."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.model)

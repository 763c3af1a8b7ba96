"""Fetch a catalogue cohort that is not bundled."""

from cohortbench.jobs import rules
from cohortbench.jobs.entry import start

start(rules.download)

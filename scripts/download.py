"""Fetch a catalogue cohort that is not bundled."""

from cohortbench.cli import jobs

jobs.start(jobs.download)

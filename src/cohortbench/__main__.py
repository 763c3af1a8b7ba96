"""`python -m cohortbench`."""

from cohortbench.cli import main

main()

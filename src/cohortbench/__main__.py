"""`python -m cohortbench`."""

from cohortbench.cli.main import main

main()

"""The `cohortbench` command."""

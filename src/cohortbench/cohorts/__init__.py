"""Reading and checking cohorts."""

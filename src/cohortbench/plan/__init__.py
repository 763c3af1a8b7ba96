"""A config expanded into cohorts, cells, keys and batches. Imports no numerical library."""

"""Models that are a sum of one smooth effect for each column, and that shrink themselves."""

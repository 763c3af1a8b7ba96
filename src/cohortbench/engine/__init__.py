"""Splits, stages and the store of cells."""

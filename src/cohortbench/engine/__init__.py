"""Splits, the pipeline of a cell, and the workers that compute cells."""

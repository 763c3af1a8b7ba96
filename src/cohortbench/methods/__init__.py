"""Selectors, classifiers and resampling, and the pieces they share."""

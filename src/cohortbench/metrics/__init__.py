"""Measures of predictions against outcomes."""

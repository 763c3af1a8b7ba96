"""Comparisons between finished cells. Fits no pipeline."""

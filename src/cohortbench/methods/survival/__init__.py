"""Classifiers that learn from the whole follow-up, and give the risk at the horizon."""

"""Leak-free benchmarks of clinical prediction pipelines."""

"""The workflow from Python: what `cohortbench.init`, `run`, `load` and `load_model` do."""

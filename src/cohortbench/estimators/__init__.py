"""The workflow's methods as scikit-learn estimators."""

"""What a PyCaret user runs, in an environment of its own: python rival_pycaret.py patients.csv."""

import sys

import pandas as pd
from pycaret.classification import compare_models, finalize_model, save_model, setup

setup(pd.read_csv(sys.argv[1]), target="event", session_id=0, verbose=False, n_jobs=2)
best = compare_models(sort="AUC", exclude=["svm", "ridge"], verbose=False)  # those give no probabilities
save_model(finalize_model(best), "pycaret", verbose=False)

"""Where things are inside a results folder."""

RESULTS = "results"  # the folder itself, unless a config names another
INDEX = "index.html"
CELLS = "cells"
WORK = "work"
COMPANIONS = f"{WORK}/baselines"  # cells that the report needs and the grid lacks
SELECTIONS = f"{WORK}/selections"  # holds a folder per `selection_key`
COHORTS = f"{WORK}/cohorts"
RECOMMENDED = f"{WORK}/recommended"  # each study's models, as the report describes them
PRIVATE_MODELS = f"{WORK}/models"  # those that hold patient rows
FRAMES = f"{WORK}/frames"  # DataFrames from Python
CONFIGS = f"{WORK}/configs"  # configs from Python
RECEIPTS = f"{WORK}/receipts"
LOGS = f"{WORK}/logs"
FROZEN = f"{WORK}/run.pickle"
LOCK = f"{WORK}/lock"
RESERVED = (CELLS, WORK, INDEX)  # no study may have these names

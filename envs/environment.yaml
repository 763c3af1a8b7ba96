# From the top of the checkout: micromamba create -f envs/environment.yaml (or conda env create -f ...)
name: cohortbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable ..

import os
import subprocess
import sys

import pytest

SOURCE = """
import os
from cohortbench.cores import use_one_thread
use_one_thread()
import numpy as np
from cohortbench.methods.classifiers.xgboost_library import Booster, Rows
Booster({}, rows := Rows(np.eye(4), label=np.arange(4))).boost(rows, range(2))
print(*os.sched_getaffinity(0))
"""


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_openmp_leaves_a_job_all_its_cores():
    printed = subprocess.check_output([sys.executable, "-c", SOURCE], text=True)
    assert set(map(int, printed.split())) == os.sched_getaffinity(0)

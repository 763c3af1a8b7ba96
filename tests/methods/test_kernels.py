import os
import subprocess
import sys

import pytest

from tests.workflow.locks import FAILURES, failing_locks

SOURCE = """
from cohortbench.methods.kernels import kernel

@kernel
def twice(value):
    return value + value

@kernel
def four_times(value):
    return twice(twice(value))
"""
CALL = """
from sums import four_times
print(*map(four_times, {}), sum(four_times.__wrapped__.stats.cache_hits.values()))
"""


def start(folder, values, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-c", CALL.format(values)]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0
    return output.split()


@pytest.mark.parametrize("locks", [None, *FAILURES])
def test_jobs_that_compile_at_once_leave_a_cache_that_is_right_for_each_type(locks, tmp_path):
    emulated = failing_locks(locks, tmp_path) if locks else {}
    (tmp_path / "sums.py").write_text(SOURCE)
    jobs = [start(tmp_path, [value], **emulated) for value in (1, 0.125, 1j)]
    assert [printed(job)[0] for job in jobs] == ["4", "0.5", "4j"]
    assert printed(start(tmp_path, [1, 0.125, 1j])) == ["4", "0.5", "4j", "3"]


def test_kernels_run_with_nowhere_to_write(tmp_path):
    (tmp_path / "sums.py").write_text(SOURCE)
    # A file where each cache folder should go stops even root, which permissions would not.
    (blocked := tmp_path / "__pycache__").touch()
    assert printed(start(tmp_path, [1], HOME=str(blocked), XDG_CACHE_HOME=str(blocked))) == ["4", "0"]
    assert {path.name for path in tmp_path.iterdir()} == {"sums.py", "__pycache__"}


def test_a_read_only_install_caches_in_the_users_folder(tmp_path):
    (tmp_path / "sums.py").write_text(SOURCE)
    (tmp_path / "__pycache__").touch()
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    assert [printed(start(tmp_path, [1], **home)) for _ in range(2)] == [["4", "0"], ["4", "1"]]

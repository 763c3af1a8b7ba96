"""A config that asks for too much is refused before it takes the memory or the time."""

import resource
import subprocess
import sys

import pytest

STUDY = "studies:\n  main:\n    datasets: [hepatitis]\n    "
HUNDRED = list(range(1, 101))
MILLION = dict.fromkeys(["rounds", "l2", "min_child_weight"], HUNDRED)
TREES = dict.fromkeys(["depth", "min_leaf"], HUNDRED)
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{at}: &a{at} [{', '.join([f'*a{at - 1}'] * 9)}]\n" for at in range(1, 10)
)
CONFIGS = {
    "folds": STUDY + "validation: {folds: 1000}",
    "repeats": STUDY + "validation: {repeats: 10000}",
    "tune": STUDY + f"classifiers: [{{xgboost: {{tune: {MILLION}}}}}]",
    "options": STUDY + f"classifiers: [{{xgboost: {MILLION}}}]",
    "chain": STUDY + f"selectors: [{{chain: {{steps: {[{'chi2': {'k': HUNDRED}}] * 5}}}}}]",
    "grid": STUDY + f"selectors: [{{chi2: {{k: {HUNDRED}}}}}]\n    classifiers: [{{cart: {TREES}}}]",
    "aliases": ALIASES + STUDY + "classifiers: *a9",
    "loop": STUDY + "classifiers: &again [*again]",
    "depth": STUDY + "classifiers: " + "[" * 2000 + "]" * 2000,
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("name", CONFIGS)
def test_it_is_refused_in_a_few_lines_within_a_gigabyte(name, command, tmp_path):
    (tmp_path / "my.yaml").write_text(CONFIGS[name])
    arguments = [sys.executable, "-m", "cohortbench", command, "my.yaml"]
    done = subprocess.run(arguments, cwd=tmp_path, text=True, capture_output=True, preexec_fn=capped)
    assert done.returncode == 1 and "Traceback" not in done.stderr and len(done.stderr) < 800
    assert "my.yaml" in done.stderr and ("limit" in done.stderr or "itself" in done.stderr)

import os
import pickle
import shutil
import subprocess
import sys

import pytest

from cohortbench import limits
from cohortbench.config.datasets import Dataset
from cohortbench.config.strict import parse
from cohortbench.errors import ConfigError, UserError
from cohortbench.plan import sources
from cohortbench.plan.sources import resolve
from tests.cohorts.registry import loaded, registry, saved, source_of
from tests.support import ROOT

TABLE = registry()


def test_keys_follow_bytes_and_settings_but_not_place_name_or_time(tmp_path):
    path = saved(tmp_path, TABLE)
    first = source_of(path)
    (tmp_path / "moved").mkdir()
    moved = saved(tmp_path / "moved", TABLE, "renamed.csv")
    os.utime(moved, (0, 0))
    assert source_of(moved, "other").key == first.key == pickle.loads(pickle.dumps(first)).key
    assert (first.rows, first.columns, first.public) == (80, 5, False)
    assert source_of(path, drop="age").fit_key != first.fit_key
    for analysis_only in (source_of(path, subgroups="sex"), source_of(path, scores=["age"])):
        assert analysis_only.fit_key == first.fit_key and analysis_only.key != first.key
    assert source_of(saved(tmp_path, TABLE[1:])).fit_key != first.fit_key


def test_a_bundled_cohorts_key_follows_its_own_file(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    names = ("cleveland", "heart", "va")
    before = [resolve(name, {}, tmp_path).fit_key for name in names]
    file = tmp_path / "data" / "cleveland.csv"
    file.write_text(file.read_text().replace("63", "64", 1))
    monkeypatch.setattr(sources, "HOME", tmp_path)
    after = [resolve(name, {}, tmp_path).fit_key for name in names]
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, False, True]


def test_a_file_edited_in_mid_run_is_refused(tmp_path):
    source = source_of(saved(tmp_path, TABLE))
    saved(tmp_path, TABLE[1:])
    with pytest.raises(UserError, match="changed after the run began"):
        loaded(source)


def test_an_unknown_dataset_or_file_gets_the_nearest_name(tmp_path):
    saved(tmp_path, TABLE)
    with pytest.raises(ConfigError, match="Did you mean 'cleveland'"):
        resolve("clevland", {}, tmp_path)
    with pytest.raises(ConfigError, match=r"Did you mean 'patients\.csv'") as caught:
        source_of(tmp_path / "patient.csv")
    assert caught.value.place == ("datasets", "registry", "path")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_VALUES"])
def test_an_oversized_text_file_is_refused_before_it_is_parsed(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(ConfigError, match="the limit is 5"):
        source_of(saved(tmp_path, TABLE))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"path": "a.csv"}, "'outcome' is required"),
        ({"positve": 1}, "Did you mean 'positive'"),
        ({"time": "days"}, "go together"),
        ({"encoding": "ansii"}, "Unknown encoding"),
        ({"range": {"age": [120, 0]}}, "lowest value comes first"),
        ({"drop": "age", "always_keep": "age"}, "both"),
        ({"scores": {"T": {"score": "timi_stemy"}}}, "Did you mean 'timi_stemi'"),
        ({"scores": {"T": {"score": "albi", "items": {"albumin": "a"}}}}, "bilirubin"),
    ],
)
def test_a_mistaken_setting_gets_one_message(settings, cause):
    with pytest.raises(ConfigError, match=cause):
        parse(Dataset, settings)


def test_planning_needs_no_numpy_and_a_snapshot_no_pandas():
    script = (
        "import sys; from cohortbench.plan.sources import resolve, HOME; resolve('gusto', {}, HOME);"
        "assert 'numpy' not in sys.modules; import cohortbench.cohorts.snapshot, cohortbench.cohorts.summary;"
        "assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

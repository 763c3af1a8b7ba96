import io
import sys

import pytest

from cohortbench.cli import main
from tests.cohorts.registry import registry, saved


def test_accents_do_not_crash_a_terminal_without_them(tmp_path, monkeypatch):
    path = saved(tmp_path, registry().rename(columns={"creat": "créatinine"}))
    monkeypatch.setattr(sys, "argv", ["cohortbench", "init", str(path), "--outcome", "died"])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := io.BytesIO(), "ascii", write_through=True))
    with pytest.raises(SystemExit, match="0"):
        main()
    assert rb"cr\xe9atinine" in screen.getvalue()

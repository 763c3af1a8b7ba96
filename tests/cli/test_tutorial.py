import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT


def test_the_tutorials_commands_lead_where_it_says(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    commands = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL))
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-e", "-c", commands], cwd=tmp_path, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    ours = json.loads((tmp_path / "results/main/summary.json").read_text())["ours"]
    theirs = json.loads((tmp_path / "elsewhere/summary.json").read_text())["theirs"]
    assert ours["features"] == ["age", "sex", "stage", "marker"] and ours["added_value"]["marker"]["shown"]
    assert list(ours["model"]["risk_groups"]) == ["Under 15%", "15% to 40%", "40% or more"]
    assert theirs["model"]["beats_chance"] and "too low" in theirs["model"]["cautions"][0]
    assert theirs["update"]["log_loss_gain_interval"][0] > 0
    for file in (
        "ward/calculator.html",
        "ward/points.html",
        "ward/equation.R",
        "elsewhere/updated.model",
        "paper/manuscript.docx",
    ):
        assert (tmp_path / file).stat().st_size

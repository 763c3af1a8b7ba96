import re

import pandas as pd
import yaml

from cohortbench.methods.own import verify
from cohortbench.specs.choices import expand
from tests.support import ROOT, mixed_table

PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8").split("## scikit-learn estimators")[1]


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch, capsys):
    table = mixed_table()
    frame = pd.DataFrame(table.x, columns=["age", "killip", "sex", "grade", "bmi", "ldl"])
    frame.assign(died=table.y).to_csv(tmp_path / "patients.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    *examples, module = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    exec("\n".join(examples), {})
    assert float(capsys.readouterr().out.splitlines()[0]) > 0.75

    (tmp_path / "my_models.py").write_text(module)
    study = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", PAGE, re.S)[0])["studies"]["main"]
    for axis, key in (("selector", "selectors"), ("classifier", "classifiers"), ("resampling", "resampling")):
        for choice in expand(axis, study[key][-1]):
            verify(choice)

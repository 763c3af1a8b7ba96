import numpy as np
import pandas as pd
import pytest

from tests.support import mixed_table


@pytest.fixture
def patients():
    """(X, y) with every kind of column, and blanks in those that can hold them."""
    table, random = mixed_table(150), np.random.default_rng(1)
    x = table.x
    frame = pd.DataFrame(
        {
            "BP [mmHg]": x[:, 0],
            "site": pd.Categorical.from_codes(x[:, 1].astype(int), ["west", "east", "north", "unused"]),
            "smoker": x[:, 2] == 1,
            "killip": pd.Categorical.from_codes(x[:, 3].astype(int), ["I", "II", "III", "IV"], ordered=True),
            "age<65": np.rint(60 + 10 * x[:, 4]).astype(np.int64),
            "stents": pd.array(random.integers(0, 5, 150), dtype="Int64"),
            "ward": random.choice(["a", "b", "None"], 150),
            "diabetic": pd.array(random.random(150) < 0.3, dtype="boolean"),
            "sex": random.integers(0, 2, 150),
            "créatinine": x[:, 5].astype(np.float32),
        }
    ).set_axis(np.arange(150) * 3 + 7)
    for name in ("BP [mmHg]", "site", "stents", "ward", "diabetic"):
        frame[name] = frame[name].mask(random.random(150) < 0.08)
    return frame, pd.Series(table.y, frame.index, name="died")

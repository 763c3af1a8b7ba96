"""A cell's predictions file."""

import numpy as np
import pytest

from tests.engine.test_cells import QUICK, comparison
from tests.runs import write_cohort


@pytest.mark.parametrize("nested", [False, True])
def test_predictions_are_read_as_numpy_reads_them(tmp_path, nested):
    write_cohort(tmp_path / "own.csv")
    [cell] = comparison(tmp_path, validation=QUICK | {"nested": nested}).cells
    with np.load(cell.results / cell.cell.predictions_file) as arrays:
        assert list(arrays) == ["rows", "scores", "outer", "inner"]
        assert len(arrays["inner"]) == 3 * nested
        for name, array in arrays.items():
            np.testing.assert_array_equal(getattr(cell.predictions(), name), array)

from functools import cache

import pytest

from tests.explaining.models import EQUATIONS, TREES, Explained


@pytest.fixture(scope="session")
def explained(tmp_path_factory):
    """A model by its name in `EQUATIONS` or `TREES`. Each is fitted once."""
    return cache(lambda name: Explained.of(tmp_path_factory.mktemp("model"), *(EQUATIONS | TREES)[name]))

import pytest
import requests


@pytest.fixture(autouse=True)
def no_internet(monkeypatch, tmp_path):
    """Each test has an empty cache, and can download from this machine only."""
    monkeypatch.delenv("COHORTBENCH_DATA", raising=False)
    monkeypatch.setenv("COHORTBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    get = requests.get

    def local_only(url, **options):
        assert url.startswith(("http://127.0.0.1:", "https://127.0.0.1:")), f"a test asked for {url}"
        return get(url, **options)

    monkeypatch.setattr(requests, "get", local_only)

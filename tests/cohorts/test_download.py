import hashlib
import io
import ssl
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import trustme

from cohortbench.cohorts.download import fetch, read_download, values_digest
from cohortbench.config.catalogue import Download, Entry
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError
from cohortbench.plan.sources import resolve
from tests.cohorts.registry import loaded, registry

CONTENT = registry().to_csv(index=False).encode()


def zipped(content, name="inner/trial.csv"):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(503 if self.server.requests <= self.server.busy_for else self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.busy_for = 0
        if tls:
            running.socket = tls.wrap_socket(running.socket, server_side=True)
        running.status, running.body, running.withheld, running.requests = 200, zipped(CONTENT), 0, 0
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("cohortbench.cohorts.download.FIRST_PAUSE", 0)
    with serving() as running:
        yield running


def trial(server, address="trial.zip", values=None, scheme="http", also=()):
    download = Download(
        also=also,
        url=f"{scheme}://127.0.0.1:{server.server_port}/{address}",
        file="trial.csv",
        folder="trial",
        sha256=hashlib.sha256(CONTENT).hexdigest(),
        values=values,
    )
    settings = Dataset(outcome="died")
    entry = Entry(title="Trial", credit="", rows=80, columns=5, download=download, settings=settings)
    return replace(resolve("thoracic", {}, Path()), name="trial", entry=entry, settings=settings)


def test_a_download_is_unpacked_cached_and_fetched_again_only_if_damaged(server, tmp_path):
    path = fetch(trial(server))
    assert path == tmp_path / "cache" / "trial" / "trial.csv" and path.read_bytes() == CONTENT
    assert len(loaded(trial(server)).y) == 80 and server.requests == 1
    path.write_bytes(CONTENT[:100])
    assert fetch(trial(server)).read_bytes() == CONTENT and server.requests == 2


def test_a_file_need_not_be_zipped(server):
    server.body = CONTENT
    assert fetch(trial(server, "trial.csv")).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 404}, "answered 404"),
        ({"withheld": 500}, "broke off"),
        ({"body": b"<html>Sign in</html>"}, "damaged"),
        ({"body": zipped(CONTENT)[:60] + bytes(20) + zipped(CONTENT)[80:]}, "damaged"),
        ({"body": zipped(CONTENT, "other.csv")}, "does not hold 'trial.csv'"),
        ({"body": zipped(CONTENT.replace(b"Yes", b"No", 1))}, "another checksum"),
    ],
    ids=["gone", "cut short", "a web page", "corrupt", "another file", "another value"],
)
def test_a_bad_download_names_its_cause_and_leaves_nothing(fault, cause, server, tmp_path):
    vars(server).update(fault)
    with pytest.raises(UserError, match=cause):
        fetch(trial(server))
    assert not (tmp_path / "cache").exists()


def test_without_a_network_the_message_gives_the_address_and_the_place(server, tmp_path):
    source = trial(server)
    server.shutdown()
    server.server_close()
    with pytest.raises(UserError) as caught:
        fetch(source)
    for part in (source.entry.download.url, str(tmp_path / "cache" / "trial"), "COHORTBENCH_DATA"):
        assert part in str(caught.value)


def test_a_busy_server_is_asked_again_and_a_missing_file_is_not(server):
    server.status = 404
    with pytest.raises(UserError, match="answered 404"):
        fetch(trial(server))
    assert server.requests == 1
    server.status, server.busy_for = 200, 7
    with pytest.raises(UserError, match="answered 503"):
        fetch(trial(server))
    assert fetch(trial(server)).read_bytes() == CONTENT and server.requests == 8


def test_an_unknown_certificate_is_named_and_the_stated_fix_works(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with serving(context) as server:
        with pytest.raises(UserError, match=r"certificate could not be verified.*REQUESTS_CA_BUNDLE"):
            fetch(trial(server, scheme="https"))
        authority.cert_pem.write_to_path(tmp_path / "hospital.pem")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "hospital.pem"))
        assert fetch(trial(server, scheme="https")).read_bytes() == CONTENT


def test_either_of_two_published_files_is_accepted(server):
    server.body = zipped(other := CONTENT + b"\n")
    assert fetch(trial(server, also=[hashlib.sha256(other).hexdigest()])).read_bytes() == other
    official = "90fefd4ecdb6263b3f2a260bb2b5d3b9fa92ba35d626dd56ad8c6db5fbbad163"
    assert official in resolve("z_alizadeh_sani", {}, Path()).entry.download.also


def test_a_copy_saved_again_is_verified_by_its_values(server):
    source = trial(server, values=values_digest(read_download(CONTENT, trial(server).entry)))
    server.body = zipped(CONTENT.replace(b"Yes", b"No", 1))
    with pytest.raises(UserError, match="another checksum"):
        fetch(source)
    server.body = zipped(resaved := registry().to_csv(index=False, quoting=1).encode())
    assert fetch(source).read_bytes() == resaved


@pytest.mark.parametrize("place", ["trial/trial.csv", "trial.csv"])
def test_a_data_folder_comes_first_and_is_verified_too(place, server, tmp_path, monkeypatch):
    monkeypatch.setenv("COHORTBENCH_DATA", str(tmp_path))
    (tmp_path / "trial").mkdir()
    (tmp_path / place).write_bytes(CONTENT)
    assert fetch(trial(server)) == tmp_path / place
    (tmp_path / place).write_bytes(CONTENT[:-20])
    with pytest.raises(UserError, match="is not the published"):
        fetch(trial(server))
    assert server.requests == 0

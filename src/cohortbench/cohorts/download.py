"""The catalogue cohorts that are not bundled: from a folder, the cache or their official home."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import numpy as np

from cohortbench.cohorts.readers import file_bytes, read_records
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import folded
from cohortbench.config.catalogue import Download, Entry
from cohortbench.config.datasets import Reading
from cohortbench.digests import digest
from cohortbench.errors import UserError
from cohortbench.plan.sources import Source
from cohortbench.store.writing import write_whole

TIMEOUT = 30  # seconds of silence
ATTEMPTS, FIRST_PAUSE = 4, 1.0  # the pause, in seconds, doubles
MAX_UNZIPPED = 100 * 10**6


def fetch(source: Source) -> Path:
    """The verified file of a source, downloaded if need be."""
    entry = source.entry
    if not entry or not entry.download:
        return source.paths[0]
    wanted = entry.download
    if folder := os.environ.get("COHORTBENCH_DATA"):
        mirror = Path(folder).expanduser()
        for path in (mirror / wanted.folder / wanted.file, mirror / wanted.file):
            if path.is_file():
                if not _genuine(file_bytes(path), entry, wanted):
                    raise UserError(
                        f"{path} is not the published {entry.title} file: its checksum differs. Replace it "
                        f"with the one from {wanted.url}, or use it as your own dataset, with `path`."
                    )
                return path
    cached = _cache() / wanted.folder / wanted.file
    if cached.is_file() and _genuine(file_bytes(cached), entry, wanted):
        return cached
    by_hand = (
        f"Get {wanted.url} on any machine and put '{wanted.file}' into {cached.parent}, or into a folder "
        "that the environment variable COHORTBENCH_DATA names."
    )
    try:
        content = _download(wanted)
        if not _genuine(content, entry, wanted):
            raise UserError("the file that came has another checksum than the published one")
        write_whole(cached, content)
    except (OSError, UserError) as failure:
        cause = failure if isinstance(failure, UserError) else _cause(failure)
        raise UserError(f"Cannot download '{source.name}': {cause}. {by_hand}") from None
    return cached


def read_download(content: bytes, entry: Entry) -> Records:
    assert entry.download
    header = ",".join(entry.header.split()).encode() + b"\n" if entry.header else b""
    return read_records(header + content, entry.download.file, Reading(), [entry.settings.outcome or ""])


def values_digest(records: Records) -> str:
    """The same for every copy of a table. Rounded, because saving it again can change a last digit."""
    return digest(
        [
            [folded(name), np.round(values.numbers, 6).tolist(), [folded(word) for word in values.words]]
            + ([] if values.codes is None else values.codes.tolist())
            for name, values in records.columns.items()
        ]
    )


def _genuine(content: bytes, entry: Entry, wanted: Download) -> bool:
    if hashlib.sha256(content).hexdigest() in (wanted.sha256, *wanted.also):
        return True
    try:
        return wanted.values is not None and values_digest(read_download(content, entry)) == wanted.values
    except UserError:
        return False


def _cache() -> Path:
    if folder := os.environ.get("COHORTBENCH_CACHE"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("cohortbench"))


def _download(wanted: Download) -> bytes:
    import pooch
    from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "download"
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(FIRST_PAUSE),
            reraise=True,
        )
        retrying(pooch.HTTPDownloader(timeout=TIMEOUT), wanted.url, str(path), None)
        return _member(path, wanted.file) if urlsplit(wanted.url).path.endswith(".zip") else path.read_bytes()


def _member(path: Path, file: str) -> bytes:
    """One file of an archive, in memory: no name in the archive becomes a path."""
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if PurePosixPath(member.filename).name == file and member.file_size <= MAX_UNZIPPED:
                    return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise UserError("the archive that came is damaged") from None
    raise UserError(f"the archive that came does not hold '{file}'")


def _may_pass(failure: BaseException) -> bool:
    """A busy server, or a connection that broke off or fell silent."""
    from requests import exceptions

    if (response := getattr(failure, "response", None)) is not None:
        return response.status_code in (408, 429, 500, 502, 503, 504)
    return isinstance(failure, exceptions.Timeout | exceptions.ChunkedEncodingError)


def _cause(failure: OSError) -> str:
    """The errors of `requests` are `OSError`s without a `strerror`."""
    from requests import exceptions

    if (response := getattr(failure, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    if isinstance(failure, exceptions.SSLError):
        return (
            "the server's certificate could not be verified. Behind a hospital's proxy, name its certificate "
            "in the environment variable REQUESTS_CA_BUNDLE"
        )
    if isinstance(failure, exceptions.ProxyError):
        return "the proxy cannot be reached, or refused"
    if isinstance(failure, exceptions.Timeout):
        return f"the server did not answer for {TIMEOUT} seconds"
    return failure.strerror or "there is no network, or the connection broke off"

"""Gets a list's bytes, from a file or through the guarded client."""

import bz2
import gzip
import io
import zipfile
import zlib
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings

from fetcher import client, urls
from fetcher.failures import Failure, FetchError
from fetcher.jobs import identity
from fetcher.worker.redirects import REDIRECT_STATUSES
from moderation.subscriptions.parsing import BadList

SECONDS = 120
CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}

Validators = dict[str, str]


class Download(NamedTuple):
    data: bytes
    validators: Validators
    is_whole: bool = True  # False if only the closing of the connection marked its end.


def from_file(path: str, known: Validators) -> Download | None:
    """None if the file has not changed. Raises `BadList`."""
    try:
        if not Path(path).is_file():
            raise BadList("The file does not exist.")
        status = Path(path).stat()
        validators = {"file": f"{status.st_mtime_ns} {status.st_size}"}
        if validators == known:
            return None
        with Path(path).open("rb") as file:
            return Download(_unpacked(_read(file)), validators)
    except OSError as error:
        raise BadList(f"The file cannot be read: {error.strerror}.") from None


def from_url(url: str, known: Validators) -> Download | None:
    """None if the server says that the list has not changed. Raises `BadList`."""
    headers = {"User-Agent": identity.user_agent(), "Accept": "text/plain, text/csv, */*"}
    headers |= {CONDITIONS[name]: value for name, value in known.items() if name in CONDITIONS}
    deadline = client.Deadline(SECONDS)
    try:
        for _ in range(settings.LINKCARD_MAX_REDIRECTS + 1):
            with client.get(url, headers=headers, deadline=deadline) as response:
                if response.status not in REDIRECT_STATUSES:
                    return None if known and response.status == 304 else _body_of(response)
            url = _redirected(url, response.headers.get("location", ""))
        raise FetchError(Failure.TOO_MANY_REDIRECTS)
    except FetchError as error:
        raise BadList(f"{error.failure.label}.") from None


def _redirected(url: str, location: str) -> str:
    target = urls.resolve(location, url)
    if target is None:
        raise FetchError(Failure.BAD_REDIRECT)
    if url.startswith("https:") and not target.startswith("https:"):
        raise BadList("It redirects from https to http, where anybody could change the list.")
    return target


def _body_of(response: client.Response) -> Download:
    headers = response.headers
    if response.status != 200:
        raise BadList(f"The server answered with status {response.status}.")
    length = headers.get("content-length", "")
    if length.isascii() and length.isdecimal() and int(length[:20]) > _max_bytes():
        raise _too_large()
    body = response.read(_max_bytes())
    if body.cut_by is Failure.TOO_LARGE:
        raise _too_large()
    if body.cut_by:
        raise BadList(f"The download was cut off after {len(body.data):,} bytes ({body.cut_by}).")
    validators = {name: headers[name] for name in CONDITIONS if _is_sendable(headers.get(name))}
    data = _unpacked(body.data)
    is_whole = bool(length) or "transfer-encoding" in headers or data is not body.data
    return Download(data, validators, is_whole)


def _is_sendable(value: str | None) -> bool:
    return bool(value and value.isascii() and value.isprintable())


def _unpacked(data: bytes) -> bytes:
    """PhishTank offers gzip and bzip2 files, and URLhaus a zip file."""
    try:
        if data.startswith(b"\x1f\x8b"):
            return _read(gzip.open(io.BytesIO(data)))
        if data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
            return _read(bz2.open(io.BytesIO(data)))
        if data.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if len(archive.namelist()) != 1:
                raise BadList("It is an archive of several files, or a workbook. Give text or CSV.")
            return _read(archive.open(archive.namelist()[0]))
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile):
        raise BadList("Its archive is cut off or damaged.") from None
    return data


def _read(file: IO[bytes] | io.BufferedIOBase) -> bytes:
    data = file.read(_max_bytes() + 1)
    if len(data) > _max_bytes():
        raise _too_large()
    return data


def _max_bytes() -> int:
    return int(settings.LINKCARD_BLOCK_LIST_MEGABYTES * 2**20)


def _too_large() -> BadList:
    limit = settings.LINKCARD_BLOCK_LIST_MEGABYTES
    return BadList(f"It is larger than {limit} MB (LINKCARD_BLOCK_LIST_MEGABYTES).")

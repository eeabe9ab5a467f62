"""Fetching an http(s) URL into a folder, with progress and resume."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, InvalidURL
from itertools import zip_longest
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

from wsd_spark import locations, storage
from wsd_spark.corpus.files import CHUNK_BYTES
from wsd_spark.errors import InputError, WsdError
from wsd_spark.release import __version__

OnBytes = Callable[[int, int | None], None]  # told the bytes so far, and the total if the server gives it

TIMEOUT_SECONDS = 60
RETRY_SECONDS = (0.0, 1.0, 4.0)
_LONGEST_WAIT = 600  # seconds that a server's Retry-After is obeyed for
_REMEDIES: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "It needs a login. Download the file yourself, and give that.",
    HTTPStatus.FORBIDDEN: "The server refuses this client. Wikimedia asks for a contact: set WSD_SPARK_CONTACT to your "
    "e-mail address. Or download the file yourself, and give that.",
}
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


class _Version(NamedTuple):
    """Which content a URL had. With no validator it cannot be told from any other."""

    validator: str | None
    size: int | None


class _Copy(NamedTuple):
    """A whole or partial file, with a note beside it of the version that it holds."""

    uri: str

    def size(self) -> int:
        return entry.size if (entry := storage.stat(self.uri)) else 0

    def version(self) -> _Version | None:
        note = f"{self.uri}.version"
        return _Version(*storage.read_json(note)) if storage.exists(note) and storage.exists(self.uri) else None

    def mark(self, version: _Version) -> None:
        storage.write_json(f"{self.uri}.version", version)

    def delete(self) -> None:
        storage.delete(f"{self.uri}.version")
        storage.delete(self.uri)


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def download(url: str, folder: str, progress: OnBytes) -> str:
    """The location under `folder` of an up-to-date copy of `url`. An unchanged file is left untouched."""
    if not is_url(url):
        raise InputError(f"{url} is not an http or https URL. Check the address.")
    try:
        whole, partial = _copies(url, locations.absolute(folder))
        _fetch_with_retries(url, whole, partial, progress)
    except (InvalidURL, ValueError) as error:
        raise error if isinstance(error, WsdError) else InputError(f"{url} is not a valid URL: {error}.") from None
    return whole.uri


def _copies(url: str, folder: str) -> tuple[_Copy, _Copy]:
    key = hashlib.sha256(url.encode()).hexdigest()[:12]
    name = re.sub(r"[^\w.-]", "_", unquote(locations.name(urlsplit(url).path))).lstrip(".")[-150:] or "download"
    # An object store cannot append, so the partial file is always local.
    staging = folder if locations.is_local(folder) else locations.absolute("~/.cache/wsd_spark/downloads")
    return _Copy(locations.join(folder, key, name)), _Copy(locations.join(staging, key, f"{name}.partial"))


def _fetch_with_retries(url: str, whole: _Copy, partial: _Copy, progress: OnBytes) -> None:
    """Give up only after several attempts in a row that get no further."""
    pauses = iter(RETRY_SECONDS)
    furthest = partial.size()
    while True:
        try:
            return _fetch(url, whole, partial, progress)
        except InvalidURL:
            raise
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) and error.code < 500 and error.code != HTTPStatus.TOO_MANY_REQUESTS:
                remedy = _REMEDIES.get(error.code, "Check the address.")
                raise InputError(f"Cannot download {url}: {error}.\n{remedy}") from None
            if partial.size() > furthest:
                pauses = iter(RETRY_SECONDS)
                furthest = partial.size()
            if (pause := next(pauses, None)) is None or _asked_wait(error) > _LONGEST_WAIT:
                cause = getattr(error, "reason", error)
                raise WsdError(f"Cannot download {url}: {cause}.\nRun the command again to resume.") from None
            time.sleep(max(pause, _asked_wait(error)))


def _asked_wait(error: Exception) -> float:
    """The seconds in a Retry-After, which holds a number or a date."""
    asked = error.headers.get("Retry-After", "").strip() if isinstance(error, HTTPError) else ""
    if date := parsedate_tz(asked):
        return mktime_tz(date) - time.time()
    return int(asked) if asked.isdecimal() else 0


def _fetch(url: str, whole: _Copy, partial: _Copy, progress: OnBytes) -> None:
    with _request(url, partial) as response:
        if response.headers.get_content_type() == "text/html":
            raise InputError(f"{url} is a web page, not a corpus. Give the address of the file itself.")
        start, version = _describe(response)
        if version.validator and version == whole.version() and version.size in (None, whole.size()):
            progress(whole.size(), whole.size())
            return
        if not start:
            partial.delete()
            partial.mark(version)
        elif (start, version) != (partial.size(), partial.version()):
            partial.delete()
            raise HTTPException("the file changed during the download")
        _append(response, partial, version.size, progress)
    _publish(partial, whole, version)


def _request(url: str, partial: _Copy) -> HTTPResponse:
    contact = quote(os.environ.get("WSD_SPARK_CONTACT", "corpus download"), safe=" @:/+")
    headers = {"User-Agent": f"wsd_spark/{__version__} ({contact})"}  # as Wikimedia's policy asks
    version = partial.version()
    size = partial.size()
    if version and version.validator and 0 < size < (version.size or 0):
        headers |= {"Range": f"bytes={size}-", "If-Range": version.validator}
    return urlopen(Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers=headers), timeout=TIMEOUT_SECONDS)


def _describe(response: HTTPResponse) -> tuple[int, _Version]:
    """Where in the file a response starts, and the file's version."""
    tag = response.headers.get("ETag", "")
    validator = tag if tag.startswith('"') else response.headers.get("Last-Modified")  # a weak tag cannot resume
    if response.status != HTTPStatus.PARTIAL_CONTENT:
        return 0, _Version(validator, response.length)
    if not (extent := _CONTENT_RANGE.match(response.headers.get("Content-Range", ""))):
        raise HTTPException("the server sent part of the file without saying which")
    return int(extent[1]), _Version(validator, int(extent[2]))


def _append(response: HTTPResponse, partial: _Copy, total: int | None, progress: OnBytes) -> None:
    filesystem, path = storage.resolve(partial.uri)
    done = partial.size()
    progress(done, total)
    with filesystem.open_append_stream(path, compression=None) as file:
        while chunk := response.read1(CHUNK_BYTES):
            done += file.write(chunk)
            progress(done, total)
    if total is not None and done != total:
        raise HTTPException(f"the connection closed after {done:,} of {total:,} bytes")


def _publish(partial: _Copy, whole: _Copy, version: _Version) -> None:
    if not _same_content(partial, whole):
        whole.delete()
        storage.hand_over(partial.uri, whole.uri)
    whole.mark(version)
    partial.delete()


def _chunks(copy: _Copy) -> Iterator[bytes]:
    with storage.open_read(copy.uri) as file:
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def _same_content(first: _Copy, second: _Copy) -> bool:
    if not storage.exists(second.uri) or first.size() != second.size():
        return False
    return all(ours == theirs for ours, theirs in zip_longest(_chunks(first), _chunks(second)))

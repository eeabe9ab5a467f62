"""How locations are spelt and compared. A location is a local path, or a URI that `pyarrow.fs` understands."""

import os
import re
from pathlib import Path

_SCHEMES = {"s3a": "s3", "gcs": "gs"}
_URI = re.compile(r"[a-z][a-z0-9+.-]+://")


def is_local(uri: str) -> bool:
    return uri.startswith("file://") or not _URI.match(uri)


def absolute(location: str | os.PathLike[str]) -> str:
    """The form of a location that means the same in every process."""
    uri = os.fspath(location)
    return os.path.abspath(os.path.expanduser(uri.removeprefix("file://"))) if is_local(uri) else uri.rstrip("/")


def parts(uri: str) -> tuple[str, str, str]:
    """The scheme of a location in a store, by its usual name, and its authority and path."""
    scheme, _, rest = uri.partition("://")
    authority, slash, path = rest.rstrip("/").partition("/")
    return _SCHEMES.get(scheme, scheme), authority, slash + path


def join(uri: str, *names: str) -> str:
    return "/".join([uri.rstrip("/"), *names])


def name(uri: str) -> str:
    return uri.rstrip("/").rpartition("/")[2]


def is_bucket(uri: str) -> bool:
    """Whether a location is the root of a store, which has no folder beside it."""
    return not is_local(uri) and absolute(uri).count("/") == 2


def real(uri: str) -> str:
    """The one spelling of a location: with links followed, and with one name for each scheme."""
    if is_local(uri):
        return os.path.realpath(absolute(uri))
    scheme, authority, path = parts(uri)
    return f"{scheme}://{re.sub('/+', '/', authority + path)}"


def path_within(uri: str, folder: str) -> str | None:
    """A location's path from a folder, however either is spelt, linked or mounted.

    It is empty if they are the same, and None if the location lies elsewhere.
    """
    uri, folder = real(uri), real(folder)
    if join(uri, "").startswith(join(folder, "")):
        return uri[len(folder) :].lstrip("/")
    if is_local(uri) and is_local(folder) and os.path.exists(folder):
        for above in Path(uri), *Path(uri).parents:
            if os.path.exists(above) and above.samefile(folder):
                return uri[len(str(above)) :].lstrip("/")
    return None


def is_inside(uri: str, folder: str) -> bool:
    """Whether a location is a folder or lies under it."""
    return path_within(uri, folder) is not None

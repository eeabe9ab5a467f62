"""The gateway to every file. A location is a local path or a URI that `pyarrow.fs` understands."""

import fcntl
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import fs

from wsd_spark.errors import InputError, WsdError

_URI = re.compile(r"([a-z][a-z0-9+.-]+)://([^/]*)(.*)", re.DOTALL)
_ALIGNMENT = 64


class Entry(NamedTuple):
    uri: str
    is_folder: bool
    size: int
    modified_ns: int


def is_local(uri: str) -> bool:
    return uri.startswith("file://") or not _URI.match(uri)


def absolute(location: str | os.PathLike[str]) -> str:
    """The form of a location that means the same in every process."""
    uri = os.fspath(location)
    return os.path.abspath(os.path.expanduser(uri.removeprefix("file://"))) if is_local(uri) else uri.rstrip("/")


def join(uri: str, *names: str) -> str:
    return "/".join([uri.rstrip("/"), *names])


def name(uri: str) -> str:
    return uri.rstrip("/").rpartition("/")[2]


def is_inside(uri: str, folder: str) -> bool:
    """Whether a location is a folder or lies under it."""
    return join(absolute(uri), "").startswith(join(absolute(folder), ""))


def resolve(uri: str) -> tuple[fs.FileSystem, str]:
    """The file system of a location, and its path there. Paths are literal: nothing is percent-decoded."""
    match = _URI.match(uri)
    if match is None or is_local(uri):
        return fs.LocalFileSystem(), absolute(uri)
    scheme, authority, path = match.groups()
    filesystem, root = _remote("s3" if scheme == "s3a" else scheme, authority)
    return filesystem, root + path.rstrip("/")


@cache
def _remote(scheme: str, authority: str) -> tuple[fs.FileSystem, str]:
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    endpoint = os.environ.get("AWS_ENDPOINT_URL")
    if scheme == "s3" and (region or endpoint):  # from_uri would ask Amazon for the bucket's region
        return fs.S3FileSystem(region=region or "us-east-1", endpoint_override=endpoint), authority
    try:
        filesystem, root = fs.FileSystem.from_uri(f"{scheme}://{authority}/")
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot open {scheme}://{authority}: {error}") from None
    return filesystem, root.rstrip("/")


def _entry(uri: str, info: fs.FileInfo) -> Entry:
    return Entry(uri, info.type == fs.FileType.Directory, info.size or 0, info.mtime_ns or 0)


def stat(uri: str) -> Entry | None:
    filesystem, path = resolve(uri)
    info = filesystem.get_file_info(path)
    return None if info.type == fs.FileType.NotFound else _entry(uri, info)


def exists(uri: str) -> bool:
    return stat(uri) is not None


def entries(uri: str, recursive: bool = False) -> list[Entry]:
    """What a folder holds, sorted by name. A missing folder holds nothing."""
    filesystem, path = resolve(uri)
    infos = filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive))
    return sorted(_entry(join(uri, info.path[len(path) :].lstrip("/")), info) for info in infos)


def broken_links(uri: str) -> list[str]:
    """A folder's symbolic links that lead nowhere, which `entries` leaves out."""
    if not is_local(uri) or not os.path.isdir(absolute(uri)):
        return []
    return [entry.path for entry in os.scandir(absolute(uri)) if entry.is_symlink() and not os.path.exists(entry)]


def delete(uri: str) -> None:
    """Remove a file or a whole folder, if it is there."""
    filesystem, path = resolve(uri)
    if entry := stat(uri):
        with suppress(FileNotFoundError):
            filesystem.delete_dir(path) if entry.is_folder else filesystem.delete_file(path)


def open_read(uri: str) -> pa.NativeFile:
    """A seekable binary file, with no decompression."""
    filesystem, path = resolve(uri)
    return filesystem.open_input_file(path)


def open_mapped(uri: str) -> pa.NativeFile:
    """Like `open_read`, but reading a local file into Arrow buffers copies nothing."""
    return pa.memory_map(absolute(uri)) if is_local(uri) else open_read(uri)


@contextmanager
def open_write(uri: str, durable: bool = False) -> Iterator[IO[bytes]]:
    """A binary file that appears whole or not at all. A `durable` one also survives a power cut."""
    filesystem, path = resolve(uri)
    folder = path.rpartition("/")[0]
    if filesystem.type_name in ("s3", "gcs"):
        # An upload is atomic, but Arrow completes it even after an error, so it starts only when the bytes are known.
        with tempfile.NamedTemporaryFile() as spool:
            yield spool
            spool.flush()
            fs.copy_files(spool.name, path, fs.LocalFileSystem(), filesystem, use_threads=False)
        return
    filesystem.create_dir(folder or "/")
    partial = f"{folder}/.{os.urandom(8).hex()}.partial"
    try:
        with open(partial, "wb") if is_local(uri) else filesystem.open_output_stream(partial, None) as file:
            yield file
            if durable and is_local(uri):
                file.flush()
                os.fsync(file.fileno())
        filesystem.move(partial, path)
    except BaseException:
        with suppress(OSError):
            filesystem.delete_file(partial)
        raise


def read_bytes(uri: str) -> bytes:
    with open_read(uri) as file:
        return file.read()


def write_bytes(uri: str, content: bytes, durable: bool = False) -> None:
    with open_write(uri, durable) as file:
        file.write(content)


def read_json(uri: str) -> Any:
    return json.loads(read_bytes(uri))


def write_json(uri: str, value: Any, durable: bool = False) -> None:
    write_bytes(uri, json.dumps(value, indent=1, ensure_ascii=False).encode() + b"\n", durable)


def write_array(uri: str, array: np.ndarray, durable: bool = False) -> None:
    array = np.ascontiguousarray(array)
    with open_write(uri, durable) as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)


def read_array(uri: str, start: int = 0, stop: int | None = None) -> np.ndarray:
    """Rows `start` to `stop` of a `.npy` file, read-only. A local file is memory-mapped."""
    with open_mapped(uri) as file:
        np.lib.format.read_magic(file)
        shape, column_major, dtype = np.lib.format.read_array_header_1_0(file)
        if column_major or not shape or file.tell() % _ALIGNMENT:
            raise ValueError(f"{uri} is not an aligned, row-major array")
        n_rows = len(range(shape[0])[start:stop])
        row_bytes = dtype.itemsize * int(np.prod(shape[1:]))
        file.seek(file.tell() + min(start, shape[0]) * row_bytes)
        array = np.frombuffer(file.read_buffer(n_rows * row_bytes), dtype).reshape(n_rows, *shape[1:])
    array.flags.writeable = False
    return array


@contextmanager
def locked(uri: str, busy: str | None = None) -> Iterator[None]:
    """Hold a local file's lock, waiting for it unless there is a `busy` message to fail with. Others have no locks."""
    if not is_local(uri):
        yield
        return
    with open(absolute(uri), "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            raise WsdError(busy) from None
        yield


def check_folder(uri: str, marker: str, kind: str, option: str) -> None:
    """Refuse a location that holds anything of the user's: a file, or a folder that is not empty and has no marker."""
    entry = stat(uri)
    if entry is None or (entry.is_folder and exists(join(uri, marker))):
        return
    if not entry.is_folder or any(not inside.uri.endswith(".partial") for inside in entries(uri)):
        raise InputError(f"{uri} exists and is not {kind}, so it is left alone. Give {option} another place.")


def claim_folder(uri: str, marker: str, kind: str, option: str) -> None:
    """Mark a new or empty folder as one that may be written to and cleaned up."""
    check_folder(uri, marker, kind, option)
    if not exists(join(uri, marker)):
        write_json(join(uri, marker), {"holds": kind})

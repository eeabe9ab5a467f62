"""The gateway to every file."""

import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from pyarrow import fs

from wsd_spark.errors import InputError
from wsd_spark.locations import absolute, is_local, join, name, parts, real
from wsd_spark.retries import is_io_failure, retried
from wsd_spark.stores import confirm_missing, is_object_store, open_store

R = TypeVar("R")

REQUESTS_AT_ONCE = 16
_ALIGNMENT = 64
_HEADER_BYTES = 1024  # more than that of any array here
_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}  # even if they lead to files


class Entry(NamedTuple):
    uri: str
    is_folder: bool
    size: int
    modified_ns: int


def is_stream(uri: str) -> bool:
    """Whether a location is a pipe or a device, which is written to and never replaced."""
    path = absolute(uri)
    is_special = is_local(uri) and os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or path in _STANDARD_STREAMS


def resolve(uri: str) -> tuple[fs.FileSystem, str]:
    """The file system of a location, and its path there. Paths are literal: nothing is percent-decoded."""
    if is_local(uri):
        return fs.LocalFileSystem(), absolute(uri)
    scheme, authority, path = parts(uri)
    try:
        filesystem, root = open_store(scheme, authority)
    except (pa.ArrowException, OSError) as error:
        if is_io_failure(error):
            raise
        raise InputError(f"Cannot open {scheme}://{authority}: {error}") from None
    return filesystem, root + path


def _entry(uri: str, info: fs.FileInfo) -> Entry:
    return Entry(uri, info.type == fs.FileType.Directory, info.size or 0, info.mtime_ns or 0)


@retried
def stat(uri: str) -> Entry | None:
    filesystem, path = resolve(uri)
    info = filesystem.get_file_info(path)
    if info.type == fs.FileType.NotFound:
        confirm_missing(filesystem, path)
        return None
    return _entry(uri, info)


def exists(uri: str) -> bool:
    return stat(uri) is not None


@retried
def entries(uri: str, recursive: bool = False) -> list[Entry]:
    """What a folder holds, sorted by name. A missing folder holds nothing."""
    filesystem, path = resolve(uri)
    infos = filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive))
    if not infos and filesystem.type_name == "hdfs":
        stat(uri)  # which fails if the folder only seemed to be missing
    return sorted(_entry(join(uri, info.path[len(path) :].lstrip("/")), info) for info in infos)


def stamps(files: Sequence[Entry]) -> list[tuple[Entry, object]]:
    """Each file with what changes whenever its content does, even if its size and time of modification are kept."""
    return list(zip(files, concurrently(_change_mark, [file.uri for file in files]), strict=True))


@retried
def _change_mark(uri: str) -> object:
    if is_local(uri):
        return os.stat(absolute(uri)).st_ctime_ns
    with open_read(uri) as file:
        return [value.decode() for key, value in file.metadata().items() if key.lower() == "etag"]


def concurrently(request: Callable[[str], R], uris: Sequence[str]) -> list[R]:
    """For requests that mostly wait for a store. A disk gets them one after another."""
    if all(map(is_local, uris)):
        return list(map(request, uris))

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(request, uris))


def in_batches(request: Callable[[str], R], uris: Sequence[str]) -> Iterator[R]:
    """Likewise, for results that are too large to be held all at once."""
    for start in range(0, len(uris), REQUESTS_AT_ONCE):
        yield from concurrently(request, uris[start : start + REQUESTS_AT_ONCE])


def broken_links(uri: str) -> list[str]:
    """A folder's symbolic links that lead nowhere, which `entries` leaves out."""
    if not is_local(uri) or not os.path.isdir(absolute(uri)):
        return []
    return [entry.path for entry in os.scandir(absolute(uri)) if entry.is_symlink() and not os.path.exists(entry)]


@retried
def delete(uri: str) -> None:
    """Remove a file or a whole folder, if it is there."""
    filesystem, path = resolve(uri)
    if entry := stat(uri):
        with suppress(FileNotFoundError):
            filesystem.delete_dir(path) if entry.is_folder else filesystem.delete_file(path)


@retried
def move(source: str, target: str) -> None:
    """Move a file within one store, replacing what is there."""
    filesystem, path = resolve(target)
    if not is_object_store(filesystem):
        filesystem.create_dir(path.rpartition("/")[0])
    if is_local(target):
        shutil.move(absolute(source), path)  # it copies if a mount lies between them
    elif is_object_store(filesystem):
        filesystem.copy_file(resolve(source)[1], path)
        filesystem.delete_file(resolve(source)[1])
    else:
        filesystem.move(resolve(source)[1], path)


def open_read(uri: str) -> pa.NativeFile:
    """A seekable binary file, with no decompression."""
    filesystem, path = resolve(uri)
    return filesystem.open_input_file(path)


def open_mapped(uri: str) -> pa.NativeFile:
    """Like `open_read`, but reading a local file into Arrow buffers copies nothing."""
    return pa.memory_map(absolute(uri)) if is_local(uri) else open_read(uri)


@contextmanager
def open_write(uri: str, durable: bool = False) -> Iterator[IO[bytes]]:
    """A binary file that appears whole or not at all. A `durable` one also survives a power cut.

    A link stays a link, a pipe stays a pipe, and a file that is replaced keeps its permissions.
    """
    filesystem, path = resolve(real(uri))
    if is_stream(uri) or is_object_store(filesystem):
        # An upload is atomic, but Arrow completes it even after an error, so it starts only when the bytes are known.
        with tempfile.NamedTemporaryFile() as spool:
            yield spool
            spool.flush()
            _send(spool.name, uri)
        return
    folder = path.rpartition("/")[0]
    filesystem.create_dir(folder or "/")
    partial = f"{folder}/.{os.urandom(8).hex()}.partial"
    try:
        with open(partial, "wb") if is_local(uri) else filesystem.open_output_stream(partial, None) as file:
            if is_local(uri):
                copy_permissions(path, partial)
            yield file
            if durable and is_local(uri):
                file.flush()
                os.fsync(file.fileno())
        filesystem.move(partial, path)
    except BaseException:
        with suppress(OSError):
            filesystem.delete_file(partial)
        raise


def _send(spooled: str, uri: str) -> None:
    if is_local(uri):
        descriptor = _STANDARD_STREAMS.get(absolute(uri))
        with open(spooled, "rb") as source, open(os.dup(descriptor) if descriptor else absolute(uri), "wb") as stream:
            shutil.copyfileobj(source, stream)
    else:
        _upload(spooled, uri)


@retried
def _upload(local: str, uri: str) -> None:
    filesystem, path = resolve(uri)
    fs.copy_files(local, path, fs.LocalFileSystem(), filesystem, use_threads=False)


def hand_over(local: str, uri: str) -> None:
    """Move a local file to any location, with no further copy on this machine."""
    if is_local(uri):
        move(local, uri)
        return
    if is_object_store(resolve(uri)[0]):
        _upload(local, uri)
    else:
        with open(local, "rb") as source, open_write(uri) as file:
            shutil.copyfileobj(source, file)
    os.remove(local)


def copy_permissions(earlier: str, replacement: str) -> None:
    """Give a local file or folder the owner, group, mode and access lists of the one that it replaces, if any."""
    if not os.path.exists(earlier):
        return
    status = os.stat(earlier)
    with suppress(PermissionError):  # only root may give a file away, and others only to their own groups
        os.chown(replacement, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
    with suppress(PermissionError):  # on a file system that has no modes
        shutil.copystat(earlier, replacement)
        os.utime(replacement)


def is_partial(uri: str) -> bool:
    """Whether a file is what a killed process left of an `open_write`."""
    return bool(re.fullmatch(r"\.[0-9a-f]{16}\.partial", name(uri)))


@retried
def read_bytes(uri: str) -> bytes:
    with open_read(uri) as file:
        return file.read()


@retried
def read_start(uri: str, n_bytes: int) -> bytes:
    with open_read(uri) as file:
        return file.read(n_bytes)


@retried
def read_range(uri: str, start: int, stop: int) -> bytes:
    with open_read(uri) as file:
        return file.read_at(stop - start, start)


@retried
def write_bytes(uri: str, content: bytes, durable: bool = False) -> None:
    with open_write(uri, durable) as file:
        file.write(content)


def read_json(uri: str) -> Any:
    return json.loads(read_bytes(uri))


def write_json(uri: str, value: Any, durable: bool = False) -> None:
    write_bytes(uri, json.dumps(value, indent=1, ensure_ascii=False).encode() + b"\n", durable)


@retried
def write_array(uri: str, array: np.ndarray, durable: bool = False) -> None:
    array = np.ascontiguousarray(array)
    with open_write(uri, durable) as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)


@retried
def read_array(uri: str, start: int = 0, stop: int | None = None) -> np.ndarray:
    """Rows `start` to `stop` of a `.npy` file, read-only. A local file is memory-mapped."""
    with open_mapped(uri) as file:
        header = io.BytesIO(file.read(_HEADER_BYTES))  # in one request
        np.lib.format.read_magic(header)
        shape, column_major, dtype = np.lib.format.read_array_header_1_0(header)
        if column_major or not shape or header.tell() % _ALIGNMENT:
            raise ValueError(f"{uri} is not an aligned, row-major array")
        n_rows = len(range(shape[0])[start:stop])
        row_bytes = dtype.itemsize * int(np.prod(shape[1:]))
        if file.size() < header.tell() + shape[0] * row_bytes:
            raise ValueError(f"{uri} is cut short")
        file.seek(header.tell() + min(start, shape[0]) * row_bytes)
        array = np.frombuffer(file.read_buffer(n_rows * row_bytes), dtype).reshape(n_rows, *shape[1:])
    array.flags.writeable = False
    return array

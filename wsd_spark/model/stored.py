"""One version of a model as files: a sealed manifest, and arrays that are checked as they are read."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

import numpy as np
from zlib_ng.zlib_ng import crc32  # five times as fast as the standard library's

from wsd_spark import locations, retries, storage
from wsd_spark.arrays import Array
from wsd_spark.errors import DamagedModelError, ModelError, WsdError
from wsd_spark.model.groups import LazyArrays
from wsd_spark.model.manifest import Manifest

FORMAT = 2
MANIFEST = "manifest.json"
BLOCK_BYTES = 1 << 17
"""Rows have a checksum for each block of about this size, so that a query checks little more than it reads."""


class Contents(NamedTuple):
    """All that a model is."""

    manifest: Manifest
    arrays: Mapping[str, Array]
    uri: str = ""  # its version folder, once it has one

    @property
    def rows(self) -> Mapping[str, Array]:
        """The arrays, for reading a few rows. A stored one can only be indexed by rows, and checks just those."""
        if isinstance(self.arrays, _StoredArrays):
            return LazyArrays(self.arrays, cast(Callable[[str], Array], self.arrays.opened))
        return self.arrays

    def noting(self, **entries: Any) -> "Contents":
        """With other entries in the manifest."""
        return self._replace(manifest=self.manifest._replace(**entries))

    def adding(self, arrays: Mapping[str, Array]) -> "Contents":
        """With more arrays, or others under the same names."""
        return self._replace(arrays={**self.arrays, **arrays})

    def verify(self, names: Iterable[str] | None = None) -> None:
        """Check the stored arrays, or those of them that are named, against their checksums."""
        for name in self.arrays if names is None else names:
            self.arrays.get(name)


def seal(contents: Contents, follows: list[str]) -> Contents:
    """With the arrays' checksums in the manifest, and a version that is the digest of it all."""
    manifest = contents.manifest._replace(
        format=FORMAT,
        follows=follows,
        arrays={name: _describe(array) for name, array in contents.arrays.items()},
        blocks={name: _blocks(array) for name, array in contents.arrays.items() if array.nbytes > BLOCK_BYTES},
    )
    return Contents(manifest._replace(version=_digest(manifest.to_json())), contents.arrays)


def write_version(sealed: Contents, uri: str) -> None:
    arrays = {array_uri(uri, name): array for name, array in sealed.arrays.items()}
    storage.concurrently(lambda file: storage.write_array(file, arrays[file], durable=True), list(arrays))
    storage.write_json(locations.join(uri, MANIFEST), sealed.manifest.to_json(), durable=True)


def read_manifest(uri: str) -> Manifest:
    with as_damage(uri):
        stored = storage.read_json(locations.join(uri, MANIFEST))
        if stored["format"] > FORMAT:
            raise ModelError(f"{uri} has model format {stored['format']}, which needs a newer wsd_spark.")
        if stored["version"] != _digest(stored):
            raise ValueError(f"{MANIFEST} has been changed")
        return Manifest.from_json(stored)


def read_version(uri: str) -> Contents:
    manifest = read_manifest(uri)
    return Contents(manifest, _StoredArrays(uri, manifest), uri)


def array_uri(version: str, name: str) -> str:
    return locations.join(version, f"{name}.npy")


def deleted(uri: str) -> WsdError:
    return WsdError(
        f"The model version {uri} has been deleted, as happens when later ones are published.\n"
        "Start again with the current one, or raise publishing.keep_versions."
    )


@contextmanager
def as_damage(uri: str, cause: str = "") -> Iterator[None]:
    """Whatever fails inside means damage, unless the storage itself failed."""
    try:
        yield
    except (WsdError, MemoryError):
        raise
    except Exception as error:  # NumPy's parser of headers alone raises half a dozen kinds
        if retries.is_io_failure(error):
            raise
        raise DamagedModelError(
            f"The model at {uri} is damaged: {cause or error}.\nCopy it again, rebuild it, or use `wsd-spark rollback`."
        ) from None


class _StoredArrays(LazyArrays):
    """Local arrays are mapped at once, and so outlive their version's deletion. Remote ones are fetched when used."""

    def __init__(self, uri: str, manifest: Manifest) -> None:
        self._uri = uri
        self._described = manifest.arrays or {}
        self._blocks = manifest.blocks or {}
        self._opened: dict[str, _CheckedRows] = {}
        super().__init__(self._described, self._whole)
        for name in self._described if locations.is_local(uri) else ():
            self.opened(name)

    def _whole(self, name: str) -> Array:
        return self.opened(name).whole()

    def opened(self, name: str) -> "_CheckedRows":
        if name not in self._opened:
            array = self._open(name, self._described[name])
            whole = {"rows": max(len(array), 1), "crc32": f"{self._described[name]['crc32']:08x}"}
            self._opened[name] = _CheckedRows(array, self._blocks.get(name, whole), self._uri, name)
        return self._opened[name]

    def _open(self, name: str, expected: dict[str, Any]) -> Array:
        with as_damage(self._uri, f"{name}.npy is missing, cut short or changed"):
            try:
                array = storage.read_array(array_uri(self._uri, name))
            except FileNotFoundError:
                if not storage.exists(locations.join(self._uri, MANIFEST)):
                    raise deleted(self._uri) from None
                raise
            if array.dtype.str != expected["type"] or list(array.shape) != expected["shape"]:
                raise ValueError
        return array


class _CheckedRows:
    """An array that checks each block of rows when it is first read."""

    def __init__(self, array: Array, blocks: dict[str, Any], uri: str, name: str) -> None:
        self.shape = array.shape
        self._array = array
        self._uri = uri
        self._name = name
        self._block_rows: int = blocks["rows"]
        self._checksums = np.frombuffer(bytes.fromhex(blocks["crc32"]), ">u4")
        self._is_checked = np.zeros(len(self._checksums), bool)
        # A program that reads this often will soon have read most blocks, and is better off checking them all.
        self._reads_left = len(self._checksums)
        self._is_whole = False

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, rows: int | slice | Array) -> Array:
        if not self._is_whole:
            self._reads_left -= 1
            if self._reads_left > 0:
                self._check(self._blocks_of(rows))
            else:
                self.whole()
        return self._array[rows]

    def whole(self) -> Array:
        if not self._is_whole:
            self._check(np.arange(len(self._checksums)))
            self._is_whole = True
        return self._array

    def _blocks_of(self, rows: int | slice | Array) -> Array:
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(len(self)))
        return np.ravel(rows) % len(self) // self._block_rows

    def _check(self, blocks: Array) -> None:
        for block in set(blocks[~self._is_checked[blocks]].tolist()):
            rows = self._array[block * self._block_rows : (block + 1) * self._block_rows]
            with as_damage(self._uri):
                if _checksum(rows) != self._checksums[block]:
                    raise ValueError(f"{self._name}.npy does not match its checksum")
            self._is_checked[block] = True


def _checksum(array: Array) -> int:
    return crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


def _describe(array: Array) -> dict[str, Any]:
    return {"type": array.dtype.str, "shape": list(array.shape), "crc32": _checksum(array)}


def _blocks(array: Array) -> dict[str, Any]:
    n_rows = max(BLOCK_BYTES * len(array) // array.nbytes, 1)
    checksums = [_checksum(array[start : start + n_rows]) for start in range(0, len(array), n_rows)]
    return {"rows": n_rows, "crc32": np.array(checksums, ">u4").tobytes().hex()}


def _digest(manifest: dict[str, Any]) -> str:
    rest = json.dumps({key: value for key, value in manifest.items() if key != "version"}, sort_keys=True)
    return hashlib.sha256(rest.encode()).hexdigest()[:16]

"""The model folder: immutable version folders, and a small pointer to the current one that is written last."""

import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array
from wsd_spark.errors import ModelError

FORMAT = 1
_MARKER, _POINTER, _MANIFEST = "wsd-spark-model.json", "current.json", "manifest.json"
_CHECKED_ON_USE = 1 << 25


class Contents(NamedTuple):
    """All that a model is."""

    manifest: dict[str, Any]
    arrays: Mapping[str, Array]
    uri: str = ""
    """Its version folder, once it has one."""

    def verify(self) -> None:
        """Check every stored array against its checksum."""
        if isinstance(self.arrays, _StoredArrays):
            for name in self.arrays:
                self.arrays.verify(name)


def check_destination(out: str) -> None:
    storage.check_folder(storage.absolute(out), _MARKER, "a model", "--out")


def has_model(location: str) -> bool:
    return bool(versions(storage.absolute(location)))


def versions(folder: str) -> list[str]:
    """The names of the kept versions, the current one first."""
    pointer = storage.join(folder, _POINTER)
    if not storage.exists(pointer):
        return []
    with _reading(folder):
        names = storage.read_json(pointer)["versions"]
        if not names or not all(re.fullmatch("[0-9a-f]{16}", name) for name in names):
            raise ValueError(f"{_POINTER} names no version")
    return list(names)


def publish(contents: Contents, out: str, keep: int = 2) -> str:
    """Make `contents` the current version of the folder `out`, and return its version folder.

    Object stores have no locks. There, of two runs that publish together, the last to write the pointer wins.
    """
    out = storage.absolute(out)
    storage.claim_folder(out, _MARKER, "a model", "--out")
    with storage.locked(storage.join(out, _MARKER)):
        earlier, described = _replaceable(out), {name: _describe(array) for name, array in contents.arrays.items()}
        # Naming the predecessor means that a version's folder is never one that another run is about to delete.
        manifest = _sealed({**contents.manifest, "format": FORMAT, "follows": earlier[:1], "arrays": described})
        uri = storage.join(out, "versions", manifest["version"])
        for name, array in contents.arrays.items():
            storage.write_array(storage.join(uri, f"{name}.npy"), array, durable=True)
        storage.write_json(storage.join(uri, _MANIFEST), manifest, durable=True)
        names = list(dict.fromkeys([manifest["version"], *_replaceable(out)]))
        storage.write_json(storage.join(out, _POINTER), {"versions": names[:keep]}, durable=True)
        for name in names[keep:]:
            storage.delete(storage.join(out, "versions", name))
    return uri


def _replaceable(folder: str) -> list[str]:
    """Publishing is the remedy for a damaged pointer, so that cannot stop it."""
    try:
        return versions(folder)
    except ModelError:
        return []


def earlier_version(location: str) -> str:
    """The version folder of the model that the current one replaced."""
    folder = storage.absolute(location)
    if len(names := versions(folder)) < 2:
        raise ModelError(f"{location} is not a model folder with an earlier version.")
    return storage.join(folder, "versions", names[1])


def roll_back(location: str) -> str:
    """Swap the current version with the one before it, and return the name of the new current one."""
    folder = storage.absolute(location)
    read_model(earlier_version(location)).verify()
    with storage.locked(storage.join(folder, _MARKER)):
        names = versions(folder)
        storage.write_json(storage.join(folder, _POINTER), {"versions": [names[1], names[0], *names[2:]]}, True)
    return names[1]


def read_model(location: str | os.PathLike[str]) -> Contents:
    """The current version of a model folder, or a version folder itself."""
    uri = storage.absolute(location)
    if names := versions(uri):
        uri = storage.join(uri, "versions", names[0])
    elif not storage.exists(storage.join(uri, _MANIFEST)):
        problem = "holds no published model" if storage.exists(uri) else "does not exist"
        raise ModelError(f"{location} {problem}. Make a model with `wsd-spark build` or `wsd-spark import`.")
    with _reading(uri):
        manifest = storage.read_json(storage.join(uri, _MANIFEST))
        if manifest["format"] > FORMAT:
            raise ModelError(f"{location} has model format {manifest['format']}, which needs a newer wsd_spark.")
        if _sealed(manifest) != manifest:
            raise ValueError(f"{_MANIFEST} has been changed")
    return Contents(manifest, _StoredArrays(uri, manifest["arrays"]), uri)


class _StoredArrays(Mapping[str, Array]):
    """Local arrays are mapped at once, and so outlive their version's deletion. Remote ones are fetched when used.

    A small array is checked against its checksum when it is first used; reading a large one would slow a query down.
    """

    def __init__(self, uri: str, described: dict[str, Any]) -> None:
        self._uri, self._described = uri, described
        self._opened: dict[str, Array] = {}
        self._verified: set[str] = set()
        for name in described if storage.is_local(uri) else ():
            self._open(name)

    def __getitem__(self, name: str) -> Array:
        if (array := self._open(name)).nbytes <= _CHECKED_ON_USE:
            self.verify(name)
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(self._described)

    def __len__(self) -> int:
        return len(self._described)

    def __contains__(self, name: object) -> bool:
        return name in self._described

    def verify(self, name: str) -> None:
        if name not in self._verified:
            with _reading(self._uri):
                if _describe(self._open(name)) != self._described[name]:
                    raise ValueError(f"{name}.npy does not match its checksum")
            self._verified.add(name)

    def _open(self, name: str) -> Array:
        if name not in self._opened:
            expected = self._described[name]
            with _reading(self._uri, f"{name}.npy is missing, cut short or changed"):
                array = storage.read_array(storage.join(self._uri, f"{name}.npy"))
                if (array.dtype.str, list(array.shape)) != (expected["type"], expected["shape"]):
                    raise ValueError
            self._opened[name] = array
        return self._opened[name]


def _describe(array: Array) -> dict[str, Any]:
    content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    return {"type": array.dtype.str, "shape": list(array.shape), "crc32": zlib.crc32(content)}


def _sealed(manifest: dict[str, Any]) -> dict[str, Any]:
    """With a version that is the digest of everything else."""
    rest = json.dumps({key: value for key, value in manifest.items() if key != "version"}, sort_keys=True)
    return {**json.loads(rest), "version": hashlib.sha256(rest.encode()).hexdigest()[:16]}


@contextmanager
def _reading(uri: str, cause: str = "") -> Iterator[None]:
    try:
        yield
    except (ModelError, PermissionError, MemoryError):
        raise
    except Exception as error:  # NumPy's parser of headers alone raises half a dozen kinds
        raise ModelError(
            f"The model at {uri} is damaged: {cause or error}.\nCopy it again, rebuild it, or use `wsd-spark rollback`."
        ) from None

"""The model folder: immutable version folders, and a small pointer to the current one that is written last."""

import os
import re
from typing import NamedTuple

from wsd_spark import locations, storage
from wsd_spark.errors import ModelError
from wsd_spark.model.stored import MANIFEST, Contents, as_damage, deleted, read_version

MARKER = "wsd-spark-model.json"
POINTER = "current.json"
SPARE_POINTER = "current.spare.json"
VERSIONS = "versions"
VERSION_NAME = re.compile("[0-9a-f]{16}")


class Pointer(NamedTuple):
    versions: list[str]  # the names of the kept versions, the current one first
    rejected: list[str]  # the origins of the versions that were rolled back
    is_rolled_back: bool = False  # whether the last change was a rollback, which another would undo


def read_pointer(folder: str, name: str = POINTER) -> Pointer:
    uri = locations.join(folder, name)
    if not storage.exists(uri):
        return Pointer([], [])
    with as_damage(folder):
        stored = storage.read_json(uri)
        if not stored["versions"] or not all(map(VERSION_NAME.fullmatch, stored["versions"])):
            raise ValueError(f"{name} names no version")
        return Pointer(list(stored["versions"]), list(stored.get("rejected", [])), stored.get("is_rolled_back", False))


def write_pointer(folder: str, pointer: Pointer) -> None:
    for name in SPARE_POINTER, POINTER:
        storage.write_json(locations.join(folder, name), pointer._asdict(), durable=True)


def version_uri(folder: str, name: str) -> str:
    return locations.join(folder, VERSIONS, name)


def root_of(location: str) -> str:
    """The model folder that a location is, or is a version of."""
    uri = locations.real(location)
    return (
        uri.removesuffix(f"/{VERSIONS}/{locations.name(uri)}") if VERSION_NAME.fullmatch(locations.name(uri)) else uri
    )


def model_files(location: str) -> list[str]:
    """A model folder and its own files, as the inputs of a command."""
    root = root_of(location)
    if not (entry := storage.stat(root)) or not entry.is_folder:
        return [root]
    is_lone_version = storage.exists(locations.join(root, MANIFEST))
    stored = storage.entries(root if is_lone_version else locations.join(root, VERSIONS), recursive=True)
    named = [locations.join(root, name) for name in (MARKER, POINTER, SPARE_POINTER)]
    return [root, *named, *(entry.uri for entry in stored)]


def earlier_version(location: str) -> str:
    """The version folder of the model that the current one replaced."""
    folder = locations.absolute(location)
    if len(names := read_pointer(folder).versions) < 2:
        raise ModelError(f"{location} holds no earlier version of a model. A model folder gets one when it is rebuilt.")
    return version_uri(folder, names[1])


def read_model(location: str | os.PathLike[str]) -> Contents:
    """The current version of a model folder, or a version folder itself."""
    uri = locations.absolute(location)
    if names := read_pointer(uri).versions:
        return _read_current(uri, names[0])
    if storage.exists(locations.join(uri, MANIFEST)):
        return read_version(uri)
    if root_of(uri) != locations.real(uri) and storage.exists(locations.join(root_of(uri), POINTER)):
        raise deleted(uri)
    problem = "holds no published model" if storage.exists(uri) else "does not exist"
    raise ModelError(f"{location} {problem}. Make a model with `wsd-spark build` or `wsd-spark import`.")


def _read_current(folder: str, name: str) -> Contents:
    try:
        return read_version(version_uri(folder, name))
    except Exception:
        if (now := read_pointer(folder).versions[:1]) in ([name], []):
            raise
    return _read_current(folder, now[0])  # it was replaced while it was being opened

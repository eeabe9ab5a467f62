"""The one rule for every write.

A command replaces only an earlier output of its own kind, and never an input, however that is spelt or linked. `force`
lifts the first part. Writers keep the last: nothing is replaced until the new output is whole.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wsd_spark import locations, storage
from wsd_spark.errors import InputError

STAGING = "_unfinished"
STOP_FILE = "UNFINISHED.gz"  # with `STAGING`, what an unfinished run can leave in its destination


class FileKind(NamedTuple):
    name: str  # such as "a report"
    recognises: Callable[[str], bool]  # whether the file at a location is an earlier output of this kind


class FolderKind(NamedTuple):
    name: str
    marker: str  # a file that every such folder holds
    contents: str
    """A pattern for the other names in it that are the command's. The rest are the user's, and always stay."""
    objection: Callable[[str], str | None] = lambda _: None
    """What a marked folder holds, if that is of another kind after all."""

    def owns(self, name: str) -> bool:
        return name == self.marker or _is_left_over(name) or bool(re.fullmatch(self.contents, name))

    def is_marked(self, folder: str) -> bool:
        return storage.exists(locations.join(folder, self.marker))

    def mark(self, folder: str) -> None:
        if not self.is_marked(folder):
            storage.write_json(locations.join(folder, self.marker), {"holds": self.name})


class Destination(NamedTuple):
    location: str
    inputs: Sequence[str] = ()  # the files and folders that the command reads
    force: bool | None = False  # None where there is no way to force
    option: str = "--out"

    @property
    def uri(self) -> str:
        return locations.absolute(self.location)

    def check_file(self, kind: FileKind) -> None:
        if storage.is_stream(self.uri):
            return
        entry = storage.stat(self.uri)
        if self.location.endswith("/") or (entry and entry.is_folder):
            raise InputError(f"{self.location!r} is a folder. Give {self.option} the name of a file.")
        self._spare_inputs(lambda _: False)
        if entry is None or self.force:
            return
        if entry.size and not kind.recognises(self.uri):
            raise self._refusal(f"exists and is not {kind.name}")
        if locations.is_local(self.uri) and not os.access(self.uri, os.W_OK):
            raise self._refusal("is read-only")

    def check_folder(self, kind: FolderKind) -> None:
        entry = storage.stat(self.uri)
        if storage.is_stream(self.uri) or (entry and not entry.is_folder):
            raise InputError(f"{self.location} is not a folder, so it is left alone. Give {self.option} another place.")
        if entry is None:
            return
        self._spare_inputs(kind.owns)
        if self.force:
            return
        if not kind.is_marked(self.uri) and not is_unused(self.uri):
            raise self._refusal(f"exists and is not {kind.name}")
        if held := kind.objection(self.uri):
            raise self._refusal(f"holds {held}")

    def _spare_inputs(self, is_replaced: Callable[[str], bool]) -> None:
        for location in self.inputs:
            path = locations.path_within(location, self.uri)
            if path == "" or (path and is_replaced(path.partition("/")[0])):
                raise InputError(
                    f"Writing to {self.location} would replace the input {location}, so it is left alone. "
                    f"Give {self.option} another place."
                )

    def _refusal(self, problem: str) -> InputError:
        remedy = f"Give {self.option} another place" + ("" if self.force is None else ", or add --force")
        return InputError(f"{self.location} {problem}, so it is left alone. {remedy}.")


def is_unused(folder: str) -> bool:
    """Whether a folder is missing, empty, or holds only what an unfinished run left."""
    return all(_is_left_over(locations.name(entry.uri)) for entry in storage.entries(folder))


def _is_left_over(name: str) -> bool:
    return name in (STAGING, STOP_FILE) or storage.is_partial(name)


def files_of(location: str) -> list[str]:
    """A file, or a folder and the files directly in it, as inputs."""
    entry = storage.stat(location)
    inside = storage.entries(location) if entry and entry.is_folder else []
    return [location, *(file.uri for file in inside if not file.is_folder)]

"""Which input files each part of a tagged corpus came from, so that `--append` can tell what is new."""

import base64
from collections.abc import Mapping, Sequence
from posixpath import dirname
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa

from wsd_spark import locations, storage
from wsd_spark.corpus.carried import Carried
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError
from wsd_spark.storage import Entry
from wsd_spark.tagged.folder import SOURCES

Stamps: TypeAlias = dict[str, Any]  # for each file's one true location, what changes whenever its content does
_WHOLE_STAMP, _SIZE_AND_TIME = 3, 2  # fields of a stamp


class TaggedPart(NamedTuple):
    number: int
    inputs: Stamps
    model: str
    files: list[str]
    sizes: dict[str, int]  # of those and of their companions
    n_tags: int
    tally: Tally

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"tally": self.tally.to_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "TaggedPart":
        return cls(**stored)._replace(tally=Tally.from_json(stored["tally"]))


class Sources(NamedTuple):
    parts: list[TaggedPart]
    carried: Carried

    def write(self, folder: str) -> None:
        schema = self.carried.kept.insert(0, pa.field("", self.carried.id_type))
        stored = {
            "parts": [part.to_json() for part in self.parts],
            "schema": base64.b64encode(schema.serialize()).decode(),
        }
        storage.write_json(locations.join(folder, SOURCES), stored, durable=True)

    @classmethod
    def read(cls, folder: str) -> "Sources":
        stored = storage.read_json(locations.join(folder, SOURCES))
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored["schema"])))
        return cls(list(map(TaggedPart.from_json, stored["parts"])), Carried(schema.types[0], schema.remove(0)))

    def still_true(self, stamps: Mapping[str, Any]) -> list[TaggedPart]:
        """The parts that stay, when the input has these stamps. A file that has gone keeps its tags.

        One that has changed is tagged again, and so are all that share a part with it.
        """
        for n_fields in _WHOLE_STAMP, _SIZE_AND_TIME:  # a chmod alone is no reason to refuse
            changed = {
                uri
                for part in self.parts
                for uri, stamp in part.inputs.items()
                if stamps.get(uri, stamp)[:n_fields] != stamp[:n_fields]
            }
            parts, stale = self._without(changed)
            if stale <= stamps.keys():
                return parts
        raise InputError(
            f"{min(changed)} has changed since it was tagged. Its tags share a file with those of "
            f"{min(stale - stamps.keys())}, which is not in the input now.\nGive both, or leave out the changed one."
        )

    def _without(self, changed: set[str]) -> tuple[list[TaggedPart], set[str]]:
        """The parts that are left, and the inputs of the others."""
        parts, stale = self.parts, set(changed)
        while dropped := [part for part in parts if not stale.isdisjoint(part.inputs)]:
            parts = [part for part in parts if stale.isdisjoint(part.inputs)]
            stale.update(uri for part in dropped for uri in part.inputs)
        return parts, stale

    def folder_with_other_files(self, stamps: Mapping[str, Any]) -> str | None:
        """One that has had files tagged and now gives only new ones, as after Spark has written a partition again."""
        tagged = {uri for part in self.parts for uri in part.inputs}
        unchanged = set(map(dirname, tagged & stamps.keys()))
        return min(set(map(dirname, tagged)) & set(map(dirname, stamps)) - unchanged, default=None)


def stamps_of(files: Sequence[Entry]) -> Stamps:
    return {locations.real(file.uri): [file.size, file.modified_ns, mark] for file, mark in storage.stamps(files)}

"""What users have asked of a model's senses."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TypeAlias

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.model.layout import EditArrays


@dataclass(frozen=True)
class WordEdits:
    """Numbers are those of the keys. A sense that was added is a name with examples, and a number of its own."""

    names: dict[int, str] = field(default_factory=dict)
    joins: dict[int, int] = field(default_factory=dict)  # the sense that each has joined, which itself has joined none
    drop: list[int] = field(default_factory=list)
    examples: dict[str, list[str]] = field(default_factory=dict)

    @property
    def changes_senses(self) -> bool:
        return bool(self.joins or self.drop or self.examples)

    def number_of(self, name: str) -> int | None:
        """The first sense with that name, or the one that it has joined."""
        number = min((number for number, own in self.names.items() if own == name), default=None)
        return None if number is None else self.joins.get(number, number)

    def name_of(self, number: int) -> str | None:
        """Its own or, failing that, the name of a sense that has joined it."""
        members = [number, *(member for member, head in self.joins.items() if head == number)]
        return next((self.names[member] for member in members if member in self.names), None)


Edits: TypeAlias = dict[str, WordEdits]


def stored_edits(arrays: Mapping[str, Array]) -> Edits:
    if (stored := EditArrays.within(arrays)) is None:
        return {}
    return {word: _from_json(**edits) for word, edits in json.loads(stored.record.tobytes()).items()}


def _from_json(
    names: dict[str, str], joins: dict[str, int], drop: list[int], examples: dict[str, list[str]]
) -> WordEdits:
    by_number = {int(number): name for number, name in names.items()}
    return WordEdits(by_number, {int(number): head for number, head in joins.items()}, drop, examples)


def packed_edits(edits: Edits) -> Array:
    return np.frombuffer(
        json.dumps({word: asdict(own) for word, own in edits.items()}, sort_keys=True).encode(), np.uint8
    )

"""What users have asked of a model's senses."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypeAlias

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.model.layout import EditArrays


@dataclass(frozen=True)
class WordEdits:
    """Numbers are those of the keys. One with examples that was not induced is a sense that they add."""

    names: dict[int, str] = field(default_factory=dict)
    joins: dict[int, int] = field(default_factory=dict)  # the sense that each has joined, which itself has joined none
    drop: list[int] = field(default_factory=list)
    examples: dict[int, list[str]] = field(default_factory=dict)

    @property
    def changes_senses(self) -> bool:
        return bool(self.joins or self.drop or self.examples)

    def head_of(self, number: int) -> int:
        return self.joins.get(number, number)

    def name_of(self, number: int) -> str | None:
        """Its own or, failing that, the name of a sense that has joined it."""
        members = [number, *(member for member, head in self.joins.items() if head == number)]
        return next((self.names[member] for member in members if member in self.names), None)


Edits: TypeAlias = dict[str, WordEdits]


def stored_edits(arrays: Mapping[str, Array]) -> Edits:
    if (stored := EditArrays.within(arrays)) is None:
        return {}
    return {word: _from_json(**edits) for word, edits in json.loads(stored.record.tobytes()).items()}


def _from_json(drop: list[int], **by_number: dict[str, Any]) -> WordEdits:
    """JSON's keys are strings."""
    tables = {name: {int(number): value for number, value in table.items()} for name, table in by_number.items()}
    return WordEdits(drop=drop, **tables)


def packed_edits(edits: Edits) -> Array:
    return np.frombuffer(
        json.dumps({word: asdict(own) for word, own in edits.items()}, sort_keys=True).encode(), np.uint8
    )

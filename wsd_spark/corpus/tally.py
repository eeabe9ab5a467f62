"""What was read and what was skipped, by reason."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from wsd_spark.config.input import InputSettings
from wsd_spark.errors import InputError

MAX_EXAMPLES = 5
_HOLES_SHOWN = 10


@dataclass
class Tally:
    documents: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    bad: int = 0  # how many of the skipped records were unreadable, as opposed to unwanted
    examples: list[str] = field(default_factory=list)
    readings: Counter[str] = field(default_factory=Counter)  # the files and cells for which a reading was chosen
    holes: Counter[str] = field(default_factory=Counter)  # templates that were dropped in mid-sentence, by name

    def skip(self, reason: str, count: int = 1) -> None:
        """Count sound records that are not documents, such as redirects."""
        if count:
            self.skipped[reason] += count

    def reject(self, reason: str, where: str) -> None:
        """Count a record that could not be read."""
        self.skip(reason)
        self.bad += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(f"{where}: {reason}")

    def add(self, other: "Tally") -> None:
        self.documents += other.documents
        self.skipped.update(other.skipped)
        self.readings.update(other.readings)
        self.holes.update(other.holes)
        self.bad += other.bad
        self.examples = (self.examples + other.examples)[:MAX_EXAMPLES]

    def check(self, settings: InputSettings) -> None:
        """Fail if too large a share of the would-be documents was unreadable."""
        total = self.documents + self.bad
        if self.bad > settings.max_bad_share * total:
            raise InputError(
                f"{self.bad:,} of {total:,} records cannot be read, such as {self.examples[0]}.\n"
                f"Repair them, or raise input.max_bad_share (now {settings.max_bad_share:g}) to go on without them."
            )

    def to_json(self) -> dict[str, Any]:
        counters = {name: dict(_by_count(getattr(self, name))) for name in ("skipped", "readings", "holes")}
        return {**vars(self), **counters, "examples": list(self.examples)}

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Tally":
        counters = (Counter(value.get(name, {})) for name in ("readings", "holes"))
        return cls(value["documents"], Counter(value["skipped"]), value["bad"], list(value["examples"]), *counters)

    def lines(self) -> list[str]:
        commonest = ", ".join(f"{name} {count:,}" for name, count in _by_count(self.holes)[:_HOLES_SHOWN])
        holes = f"Templates dropped in mid-sentence: {self.holes.total():,} ({commonest}). See input.templates."
        return [
            f"Documents read: {self.documents:,}",
            *(f"{reading}: {count:,}" for reading, count in _by_count(self.readings)),
            *([holes] if self.holes else []),
            *(f"Skipped, {reason}: {count:,}" for reason, count in _by_count(self.skipped)),
            *(f"Bad record at {example}" for example in self.examples),
        ]


def _by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))

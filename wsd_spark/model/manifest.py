"""What a model records about itself. docs/model-format.md describes it.

They are plain tuples, since importing pydantic would slow `wsd_spark.load`. A digest guards the file.
"""

from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from wsd_spark.text.tokeniser import Tokeniser

Json: TypeAlias = dict[str, Any]


class Kind(StrEnum):
    induced = "induced"
    lexicon = "lexicon"
    tagger = "tagger"


class CorpusRecord(NamedTuple):
    files: int
    documents: int
    skipped: dict[str, int]
    bad: int
    tokens: int
    known_tokens: int
    repeated_tokens: int = 0
    examples: list[str] | None = None
    """Of bad records, which quote the corpus. Only 0.1.0 stored them."""


class BuildRecord(NamedTuple):
    settings: Json
    corpus: CorpusRecord
    curve: list[dict[str, float]]
    previous: str | None  # the version whose sense numbers were kept
    fingerprint: str  # a digest of the settings, the release and the input files' stamps
    recipe: str = ""  # a digest of the settings and the input's text
    release: str = ""
    first: str = ""  # the earliest version whose numbers were handed down to this one

    @property
    def is_trial(self) -> bool:
        return self.settings["pseudowords"]["pairs"] > 0

    @property
    def is_private(self) -> bool:
        return not self.settings["senses"]["examples"]


class ScoreRecord(NamedTuple):
    name: str
    headline: float
    headline_metric: str
    scores: dict[str, float]
    baselines: dict[str, dict[str, float]]
    counts: dict[str, int]


class FitRecord(NamedTuple):
    lexicon: str
    source: str  # the version of the model whose vectors were fitted
    words: int
    senses: int
    words_with_no_vector: int
    dangling_edges: int
    unsettled_words: int
    loss: float
    prior: str
    settings: Json


class TrainingRecord(NamedTuple):
    words: int
    senses: int
    labels: int
    epochs: int
    curve: list[dict[str, float]]
    settings: Json


class EncoderRecord(NamedTuple):
    name: str
    revision: str  # its commit on the hub, if it came from there
    digest: str  # SHA-256 of the copy that the model holds
    layer: int
    size: int  # values in a state


class Manifest(NamedTuple):
    kind: str
    method: str
    tokeniser: Tokeniser
    rule: str = ""
    rule_settings: Json | None = None
    build: BuildRecord | None = None
    evaluation: list[ScoreRecord] | None = None
    fit: FitRecord | None = None
    training: TrainingRecord | None = None
    fallback: "Manifest | None" = None
    encoder: EncoderRecord | None = None
    copy_of: str = ""  # the version that this one is, less its sentences
    edit_of: str = ""  # the built or imported version whose senses `wsd-spark edit` has changed
    # The rest is filled in when the model is sealed.
    format: int = 0
    version: str = ""
    follows: list[str] | None = None
    arrays: dict[str, Json] | None = None
    blocks: dict[str, Json] | None = None

    @property
    def unedited_version(self) -> str:
        return self.edit_of or self.version

    @property
    def family(self) -> str:
        """The same for versions in which a key means the same. A named sense's key does in any."""
        if self.kind != Kind.induced:
            return "named"
        inherited = self.build and (self.build.first or self.build.previous)
        return inherited or self.edit_of or self.copy_of or self.version

    @property
    def lines(self) -> str:
        """How queries read line breaks: as the build did."""
        return self.build.settings["input"].get("lines", "auto") if self.build else "auto"

    @property
    def has_edits(self) -> bool:
        return "edit_record" in (self.arrays or {})

    def to_json(self) -> Json:
        return _plain(self)

    @classmethod
    def from_json(cls, stored: Json) -> "Manifest":
        return _record(cls, stored)


_READERS: dict[tuple[type, str], Any] = {
    (Manifest, "tokeniser"): Tokeniser.from_json,
    (Manifest, "build"): lambda stored: _record(BuildRecord, stored),
    (Manifest, "evaluation"): lambda stored: [_record(ScoreRecord, score) for score in stored],
    (Manifest, "fit"): lambda stored: _record(FitRecord, stored),
    (Manifest, "training"): lambda stored: _record(TrainingRecord, stored),
    (Manifest, "encoder"): lambda stored: _record(EncoderRecord, stored),
    (Manifest, "fallback"): Manifest.from_json,
    (BuildRecord, "corpus"): lambda stored: _record(CorpusRecord, stored),
}


def _record(kind: Any, stored: Json) -> Any:
    """Entries that a later release has added are passed over."""
    values = {}
    for field in stored.keys() & kind._fields:
        read = _READERS.get((kind, field))
        values[field] = read(stored[field]) if read else stored[field]
    return kind(**values)


def _plain(value: Any) -> Any:
    """A field that has its default is left out."""
    if isinstance(value, Tokeniser):
        return value.to_json()
    if isinstance(value, list):
        return list(map(_plain, value))
    if not hasattr(value, "_fields"):
        return value
    defaults = value._field_defaults
    fields = value._asdict().items()
    return {name: _plain(field) for name, field in fields if name not in defaults or field != defaults[name]}

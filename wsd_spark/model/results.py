"""What queries take and return."""

from typing import NamedTuple

from wsd_spark.arrays import Array


class Sense(NamedTuple):
    key: str
    prior: float
    label: str = ""
    neighbours: tuple[str, ...] = ()
    context_words: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    gloss: str = ""
    substitutes: tuple[str, ...] = ()
    """Words that could stand in the word's place."""


class Occurrence(NamedTuple):
    """`word` as it occurs, perhaps inflected, at character `at` of `text`."""

    word: str
    text: str
    at: int
    pos: str | None = None
    """Part of speech (n, v, a or r), which only dictionary models use."""


class Disambiguation(NamedTuple):
    sense: str
    posterior: dict[str, float]
    n_context_words: int
    """Known words that the answer rests on. With none, the posterior is the prior."""

    @property
    def has_evidence(self) -> bool:
        return self.n_context_words > 0


class Tag(NamedTuple):
    start: int
    stop: int
    word: str
    sense: str
    probability: float


class TagArrays(NamedTuple):
    """The tags of several texts: those of text i are from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: Array
    starts: Array
    stops: Array
    senses: Array
    """Sense ids: places in `model.catalogue.keys`."""
    probabilities: Array


class Example(NamedTuple):
    """A sentence of the corpus, or the part of a long one around the occurrence at `text[start:stop]`."""

    text: str
    start: int
    stop: int
    probability: float

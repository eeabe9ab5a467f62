"""What queries take and return."""

from typing import NamedTuple

import numpy as np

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
    name: str | None = None
    """What `wsd-spark edit` has called it."""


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
    name: str | None = None
    fit: float | None = None
    """How usual the context is for the sense, from 0 to 1. None if the model has no record of its contexts."""

    @property
    def has_evidence(self) -> bool:
        return self.n_context_words > 0


class _TagFields(NamedTuple):
    start: int
    stop: int
    word: str
    sense: str
    probability: float


class Tag(_TagFields):
    """A tuple of five fields. `name` and `fit`, as in a `Disambiguation`, are attributes beside them."""

    name: str | None = None
    fit: float | None = None

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, name={self.name!r}, fit={self.fit})"


class TagArrays(NamedTuple):
    """The tags of several texts: those of text i are from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: Array
    starts: Array
    stops: Array
    senses: Array
    """Sense ids: places in `model.catalogue.keys`."""
    probabilities: Array
    fits: Array | None = None

    def only(self, is_kept: Array) -> "TagArrays":
        kept = np.flatnonzero(is_kept)
        columns = self.starts, self.stops, self.senses, self.probabilities
        starts, stops, senses, probabilities = (column.take(kept) for column in columns)
        fits = None if self.fits is None else self.fits.take(kept)
        return TagArrays(np.searchsorted(kept, self.offsets), starts, stops, senses, probabilities, fits)


class Example(NamedTuple):
    """A sentence of the corpus, or the part of a long one around the occurrence at `text[start:stop]`."""

    text: str
    start: int
    stop: int
    probability: float

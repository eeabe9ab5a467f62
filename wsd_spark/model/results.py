"""What queries take and return."""

from typing import NamedTuple


class Sense(NamedTuple):
    key: str
    prior: float
    label: str = ""
    neighbours: tuple[str, ...] = ()
    context_words: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    gloss: str = ""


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

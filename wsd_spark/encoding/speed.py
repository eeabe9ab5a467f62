"""How fast an encoder is on this hardware."""

import time
from typing import NamedTuple

import numpy as np

from wsd_spark.encoding.pretrained import Pretrained, encoder_of
from wsd_spark.encoding.sentences import Sentences

_FIRST_SENTENCES = 32
_ENOUGH_SECONDS = 0.7
_LONG_SECONDS = 600


class Speed(NamedTuple):
    hardware: str
    seconds_per_character: float

    def seconds_for(self, n_characters: float) -> float:
        return n_characters * self.seconds_per_character


def measure_speed(pretrained: Pretrained, sentences: Sentences) -> Speed:
    """On ever more of the sentences, until that takes long enough to time. The first run only warms it up."""
    encoder = encoder_of(pretrained)
    encoder.states(sentences.take(slice(1)))
    n_sentences = _FIRST_SENTENCES
    while True:
        some = sentences.take(np.flatnonzero(sentences.owners < n_sentences))
        start = time.perf_counter()
        encoder.states(some)
        seconds = time.perf_counter() - start
        if seconds > _ENOUGH_SECONDS or n_sentences >= len(sentences.texts):
            return Speed(encoder.hardware, seconds / max(some.n_characters, 1))
        n_sentences *= 4


def advice_for(seconds: float) -> str:
    """If a build encodes for that long."""
    return "To shorten that, name only the words that you need in senses.words." if seconds > _LONG_SECONDS else ""

"""Which tokens each replica trains on in each round, at what rate, and which tokens are held out."""

from dataclasses import dataclass

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.config.settings import TrainingSettings

_BLOCK, _PERIOD = 16, 3200  # a block of tokens is held out once in each period
_HELD_OUT_RANGE = 4_000_000
_MIN_HELD_OUT_COUNT = 50
_LEAST_RATE = 1e-4  # of the first learning rate, as in word2vec


@dataclass(frozen=True)
class Schedule:
    """Positions run through all epochs of a stream of `length` tokens."""

    length: int
    settings: TrainingSettings

    @property
    def total(self) -> int:
        return self.length * self.settings.epochs

    def round_start(self, number: int) -> int:
        """Rounds grow as the learning rate falls: replicas drift apart fastest at first."""
        return int(self.total * (number / self.settings.rounds) ** self.settings.round_growth)

    def share(self, number: int, replica: int) -> range:
        start = self.round_start(number)
        stop = self.round_start(number + 1)
        replicas = self.settings.replicas
        return range(start + (stop - start) * replica // replicas, start + (stop - start) * (replica + 1) // replicas)

    def rate(self, number: int, progress: float) -> float:
        """The learning rate when replicas are `progress` (0 to 1) of the way through a round."""
        start, stop = self.round_start(number), self.round_start(number + 1)
        return self.settings.learning_rate * max(1 - (start + (stop - start) * progress) / self.total, _LEAST_RATE)

    @property
    def held_out_range(self) -> int:
        """Held-out tokens are short blocks, half a percent of this many at the start of the stream."""
        return min(self.length, _HELD_OUT_RANGE)

    def withhold(self, tokens: Array, start: int, counts: Array) -> Array:
        """Take the held-out tokens out of `tokens`, which begin at position `start`, and return them.

        Rare words stay, so that every word is trained.
        """
        blocks = np.arange(_PERIOD // 2, self.held_out_range - _BLOCK, _PERIOD)
        epochs = np.arange(start // self.length, (start + len(tokens)) // self.length + 1)
        positions = (epochs[:, None, None] * self.length + blocks[:, None] + np.arange(_BLOCK) - start).ravel()
        positions = positions[(positions >= 0) & (positions < len(tokens))]
        positions = positions[(tokens[positions] < 0) | (counts[tokens[positions]] >= _MIN_HELD_OUT_COUNT)]
        held_out = np.insert(tokens[positions], np.flatnonzero(np.diff(positions) > _BLOCK) + 1, BOUNDARY)
        tokens[positions] = BOUNDARY
        return held_out

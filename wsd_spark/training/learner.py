"""What the distributed trainer needs to know about a method."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from wsd_spark.arrays import Array, padded
from wsd_spark.text.marks import Stream


class ParameterTable(NamedTuple):
    """One matrix of parameters."""

    name: str
    n_rows: int
    size: int
    is_average: bool = False
    """Its rows are moving averages, not vectors. Their last value says how far a replica has moved them."""

    @property
    def n_bytes(self) -> int:
        return 4 * self.n_rows * padded(self.size)


class Chunk(NamedTuple):
    """A stretch of the training stream."""

    stream: Stream
    kept: Array  # the positions that subsampling leaves, boundaries included

    @classmethod
    def whole(cls, tokens: Array) -> "Chunk":
        return cls(Stream.unmarked(tokens), np.arange(len(tokens)))

    @property
    def tokens(self) -> Array:
        return self.stream.tokens.take(self.kept)


class Learner(Protocol):
    """Matrices are laid out by `arrays.zero_rows`, in the order of `tables`."""

    name: str

    @property
    def tables(self) -> list[ParameterTable]: ...

    def initialise(self, matrices: Sequence[Array], seed: int) -> None:
        """Give matrices of zeros their starting values."""

    def train(self, matrices: Sequence[Array], chunk: Chunk, rates: tuple[float, float], seed: int) -> None:
        """One pass over a chunk, with the learning rate going from the first rate to the second."""

    def log_likelihood(self, matrices: Sequence[Array], tokens: Array) -> float:
        """The objective per context word."""


def check_tokens(tokens: Array, n_words: int) -> None:
    if len(tokens) and not -1 <= tokens.min() <= tokens.max() < n_words:
        raise ValueError(f"Tokens must be boundaries or ids of the {n_words:,} words.")

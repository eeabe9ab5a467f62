"""What scoring gives for many occurrences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, join_offsets


class Posteriors(NamedTuple):
    offsets: Array  # where each occurrence's `chances` start
    chances: Array  # for each occurrence in turn, the posterior of each of its word's senses
    best: Array  # the most probable sense, numbered among all words' senses
    probabilities: Array  # that sense's posterior


def posteriors_of(offsets: Array, senses: Array, chances: Array) -> Posteriors:
    """`senses` says which sense each of the `chances` is for. Of equally probable ones, the first is the best."""
    highest = np.maximum.reduceat(chances, offsets[:-1])
    winners = np.flatnonzero(chances == np.repeat(highest, np.diff(offsets)))
    first_winners = winners[np.searchsorted(winners, offsets[:-1])]
    return Posteriors(offsets, chances, senses[first_winners].astype(np.int32), highest.astype(np.float32))


def join_posteriors(pieces: Sequence[Posteriors]) -> Posteriors:
    offsets, *columns = zip(*pieces, strict=True)
    return Posteriors(join_offsets(offsets), *map(np.concatenate, columns))

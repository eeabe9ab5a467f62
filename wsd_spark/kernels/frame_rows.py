"""Which rows of the frame vectors make up an occurrence's frame.

A single query runs this as plain Python. So the module imports no Numba, and `kernels.views` compiles it.
"""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array


class Layout(NamedTuple):
    """A table has a row for each case, and then each slot has one for each gap and each common word."""

    n_cases: int
    n_gaps: int
    n_words: int
    rare: int  # the gap that stands for any other word
    case_bits: int  # of a mark. The others are its gap


def fill_frames(tokens: Array, marks: Array, positions: Array, layout: Layout, frames: Array) -> None:
    """On each side, the first two gaps or words, going outwards. Nothing comes after a stop."""
    n_cases, n_gaps, n_words, rare, case_bits = layout
    stop = n_gaps - 1  # which a boundary, -1, becomes too
    last = len(tokens) - 1

    def word_at(place: int) -> int:
        word = int(tokens[min(max(place, 0), last)])
        return word + n_gaps if word < n_words else rare

    def gap_before(place: int) -> int:
        return int(np.int64(marks[min(max(place, 0), last)])) >> case_bits

    for index, position in enumerate(positions):
        for slot, side in (0, -1), (2, 1):
            gap = gap_before(position + (side > 0))
            word = word_at(position + side)
            first = gap or word
            second = word if gap else gap_before(position + (side > 0) + side) or word_at(position + 2 * side)
            frames[index, slot] = n_cases + slot * (n_gaps + n_words) + first
            frames[index, slot + 1] = n_cases + (slot + 1) * (n_gaps + n_words) + (0 if first == stop else second)
        frames[index, -1] = marks[position] & (1 << case_bits) - 1

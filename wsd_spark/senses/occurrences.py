"""A sample of occurrences with their context windows."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.senses.frames import FRAME_REACH
from wsd_spark.text.marks import EDGE, Stream, cases


class Encoded(NamedTuple):
    """What an encoder makes of some occurrences."""

    digest: str  # the encoder's
    states: Array


class Occurrences(NamedTuple):
    """One word's occurrences, in the order of the corpus."""

    word: int
    windows: Stream
    """A row for each, with the target in the middle and boundaries from the paragraph's ends outwards."""
    passages: Array  # occurrences with the same number here share a topic
    earlier: Array | None = None  # the posteriors that a previous model gives them, if it knows the word
    is_inflected: bool = False  # whether a good share of them are other forms of the word, as only with lemmas
    encoded: Encoded | None = None  # if the method has an encoder, and the word may split

    @property
    def cases(self) -> Array:
        return cases(self.windows.marks[:, self.windows.marks.shape[1] // 2])


def windows_at(stream: Stream, positions: Array, reach: int, lasts: Array | None = None) -> Stream:
    """A row for each position. A target that goes on to one of `lasts` takes one place, like any other."""
    from wsd_spark.kernels.steps import fill_windows

    shape = len(positions), 2 * max(reach, FRAME_REACH) + 1
    windows = Stream(np.full(shape, BOUNDARY, np.int32), np.full(shape, EDGE, np.uint8))
    fill_windows(*stream, positions, positions if lasts is None else lasts, *windows)
    return windows


def middles(windows: Array) -> Array:
    """The positions of the targets, once rows of windows are laid end to end."""
    n_windows, width = windows.shape
    return np.arange(n_windows) * width + width // 2


def as_stream(windows: Stream) -> tuple[Stream, Array]:
    """Rows of windows as one stream, and the positions of their targets. No rule may reach beyond a row."""
    return Stream(windows.tokens.reshape(-1), windows.marks.reshape(-1)), middles(windows.tokens)

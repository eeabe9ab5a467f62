"""An occurrence's frame: the two words or punctuation marks on each side of it within its sentence, and its case."""

from functools import cache

import numpy as np

from wsd_spark.arrays import Array, frozen
from wsd_spark.kernels import frame_rows
from wsd_spark.text.marks import CASE_BITS, Case, Gap, Stream

FRAME_REACH = 2
FRAME_SIZE = 48  # values in a frame's vector
COMMON_WORDS = 20_000  # in a frame, any rarer word is only "a rare word"
CASE_SLOT = 2 * FRAME_REACH


def n_frame_rows(n_words: int) -> int:
    return len(Case) + CASE_SLOT * (len(Gap) + min(n_words, COMMON_WORDS))


def frames_at(stream: Stream, positions: Array, n_words: int) -> Array:
    """For each position, five rows of a table of frame vectors: for the slots -1, -2, +1 and +2, and for its case."""
    from wsd_spark.kernels.views import fill_frames

    frames = np.empty((len(positions), CASE_SLOT + 1), np.int32)
    fill_frames(frozen(stream.tokens), frozen(stream.marks), frozen(positions), _layout(n_words), frames)
    return frames


def frame_at(stream: Stream, position: int, n_words: int) -> Array:
    """The same for one, with no Numba."""
    frames = np.empty((1, CASE_SLOT + 1), np.int32)
    frame_rows.fill_frames(*stream, np.array([position]), _layout(n_words), frames)
    return frames[0]


@cache
def _layout(n_words: int) -> frame_rows.Layout:
    return frame_rows.Layout(len(Case), len(Gap), min(n_words, COMMON_WORDS), int(Gap.rare_word), CASE_BITS)

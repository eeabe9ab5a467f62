"""An occurrence's frame: the two words or punctuation marks on each side of it within its sentence, and its case."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.text.marks import Case, Gap, Stream, cases, gaps

FRAME_REACH = 2
FRAME_SIZE = 48  # values in a frame's vector
COMMON_WORDS = 20_000  # in a frame, any rarer word is only "a rare word"
CASE_SLOT = 2 * FRAME_REACH

_NOTHING, _RARE, _STOP = int(Gap.nothing), int(Gap.rare_word), int(Gap.stop)
_N_CASES, _N_GAPS = len(Case), len(Gap)
_SIDES = np.array([[-1], [1]])  # both are worked out at once
_NEAR_GAPS = np.array([[0], [1]])  # a token's mark has the gap before it


def n_frame_rows(n_words: int) -> int:
    """A table of frame vectors has a row for each case, and then each slot has one for each gap and common word."""
    return _N_CASES + CASE_SLOT * _rows_per_slot(n_words)


def _rows_per_slot(n_words: int) -> int:
    return _N_GAPS + min(n_words, COMMON_WORDS)


def frames_at(stream: Stream, positions: Array, n_words: int) -> Array:
    """For each position, five rows of that table: for the slots -1, -2, +1 and +2, and for its case."""

    def words(offsets: Array) -> Array:
        ids = stream.tokens.take(positions + offsets, mode="clip")
        return np.where(ids < COMMON_WORDS, ids + _N_GAPS, _RARE)  # a boundary, -1, becomes the last gap: a stop

    def gaps_at(offsets: Array) -> Array:
        return gaps(stream.marks.take(positions + offsets, mode="clip"))

    firsts, seconds = _side(gaps_at(_NEAR_GAPS), words(_SIDES), gaps_at(_NEAR_GAPS + _SIDES), words(2 * _SIDES))
    frames = np.empty((len(positions), CASE_SLOT + 1), np.int32)
    rows_per_slot = _rows_per_slot(n_words)
    for slot, ids in enumerate([firsts[0], seconds[0], firsts[1], seconds[1]]):
        frames[:, slot] = ids + (_N_CASES + slot * rows_per_slot)
    frames[:, CASE_SLOT] = cases(stream.marks.take(positions))
    return frames


def _side(gap: Array, word: Array, next_gap: Array, next_word: Array) -> tuple[Array, Array]:
    """The first two of these that are there, going outwards."""
    first = np.where(gap, gap, word)
    second = np.where(gap, word, np.where(next_gap, next_gap, next_word))
    return first, np.where(first == _STOP, _NOTHING, second)

"""The pieces of a text that count once however often they are repeated: paragraphs, and long sentences."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.kernels.interning import fill_digests
from wsd_spark.text.marks import Gap, Stream, gaps

_LONG_SENTENCE = 8  # tokens. Shorter ones recur by chance, or are only what lies between two abbreviations


class Pieces(NamedTuple):
    starts: Array
    lengths: Array
    digests: Array  # the same for the same words, however those are numbered


def hashes_of(words: Sequence[str]) -> Array:
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))


def digest_pieces(stream: Stream, hashes: Array) -> Pieces:
    """In order. The stream ends with a boundary, and `hashes` has that of the word of each id."""
    ends = np.flatnonzero(stream.tokens == BOUNDARY)
    firsts = np.append(0, ends + 1)[:-1]
    stops = np.flatnonzero(gaps(stream.marks) == Gap.stop)
    is_paragraph = (stream.tokens[stops[:-1] - 1] == BOUNDARY) & (stream.tokens[stops[1:]] == BOUNDARY)
    is_long = (np.diff(stops) >= _LONG_SENTENCE) & ~is_paragraph
    starts = np.append(firsts, stops[:-1][is_long])
    lengths = np.append(ends - firsts, np.diff(stops)[is_long])
    order = np.argsort(starts, kind="stable")
    pieces = Pieces(starts[order], lengths[order].astype(np.int32), np.empty(len(order), np.uint64))
    fill_digests(stream.tokens, hashes, *pieces)
    return pieces

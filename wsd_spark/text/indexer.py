"""Many texts to a stream of word ids. Python sees each distinct spelling once, and never a token."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.interning import Spellings, Tokens, intern, lay_out
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import EDGE, marks_of
from wsd_spark.text.tokeniser import Spans, Tokeniser

_BLOCK = 1 << 16
"""Tokens that are looked up at once. The table of spellings needs room for them all to be new."""
_MAX_SPELLINGS = 1 << 21  # with more than this, the table starts again, so that its memory is bounded


class Indexer:
    """`word_id` numbers a normalised word; tokens for which it is negative are left out."""

    _table: Spellings
    _size: int
    _ids: Array

    def __init__(self, tokeniser: Tokeniser, word_id: Callable[[str], int]) -> None:
        self._tokeniser = tokeniser
        self._word_id = word_id
        self._forget()

    def index(self, texts: Sequence[str]) -> Batch:
        spans = self._tokeniser.spans(texts)
        words = np.empty(len(spans.starts), np.int32)
        for first in range(0, len(words), _BLOCK):
            words[first : first + _BLOCK] = self._words(spans, slice(first, first + _BLOCK))
        room = len(words) + len(spans.line_ends)
        offsets = np.empty_like(spans.text_starts)
        found = Tokens(words, spans.starts, spans.stops, marks_of(spans))
        stream = Tokens(*(np.empty(room, column.dtype) for column in found))
        lay_out(found, spans.line_ends, spans.text_starts, EDGE, stream, offsets)
        tokens, starts, stops, marks = (array[: offsets[-1]] for array in stream)
        return Batch(texts, tokens, offsets, starts, stops, marks)

    def _words(self, spans: Spans, block: slice) -> Array:
        starts, stops = spans.starts[block], spans.stops[block]
        self._make_room(len(starts), int(stops[-1] - starts[0]))
        numbers = np.empty(len(starts), np.int32)
        n_old = self._size
        self._size = intern(self._table, n_old, spans.characters, starts, stops, numbers)
        if self._size > n_old:
            offsets = self._table.offsets[n_old : self._size + 1]
            fresh = self._table.characters[offsets[0] : offsets[-1]]
            lines = np.insert(fresh, offsets[1:-1] - offsets[0], ord("\n")).tobytes().decode("utf-32-le")
            self._ids[n_old : self._size] = list(map(self._word_id, map(self._tokeniser.word, lines.split("\n"))))
        return self._ids.take(numbers)

    def _forget(self) -> None:
        self._size = 0
        self._ids = np.zeros(0, np.int32)
        self._table = Spellings(np.zeros((1, 2), np.uint64), np.zeros(1, np.int64), np.zeros(0, np.uint32))

    def _make_room(self, n_tokens: int, n_characters: int) -> None:
        if self._size > _MAX_SPELLINGS:
            self._forget()
        old = self._table
        size = self._size
        n_characters += old.offsets[size]
        if size + n_tokens <= len(self._ids) and n_characters <= len(old.characters):
            return
        room = 1 << int(size + n_tokens).bit_length()
        self._table = Spellings(
            np.zeros((2 * room, 2), np.uint64), np.zeros(room + 1, np.int64), np.empty(4 * n_characters, np.uint32)
        )
        self._ids = np.resize(self._ids, room)
        intern(self._table, 0, old.characters, old.offsets[:size], old.offsets[1 : size + 1], np.empty(size, np.int32))


def growing_indexer(tokeniser: Tokeniser) -> tuple[Indexer, Mapping[str, int]]:
    """An indexer that numbers words as it meets them, and the numbers that it has given so far."""
    ids: dict[str, int] = defaultdict(count().__next__)
    return Indexer(tokeniser, ids.__getitem__), ids

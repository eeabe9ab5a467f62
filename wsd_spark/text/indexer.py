"""Many texts to a stream of word ids. Python sees each distinct spelling once, and never a token."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.kernels.interning import Spellings, Tokens, intern, lay_out
from wsd_spark.kernels.jit import kernel
from wsd_spark.kernels.terms import find_terms
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import EDGE, marks_of
from wsd_spark.text.spans import Spans
from wsd_spark.text.tokeniser import Tokeniser

_BLOCK = 1 << 16
"""Tokens that are looked up at once. The table of spellings needs room for them all to be new."""
_MAX_SPELLINGS = 1 << 21  # with more than this, the table starts again, so that its memory is bounded
_SLICE, _MARGIN = 1 << 20, 1 << 12  # characters
_SPACE = re.compile(r"\s")
_UNASKED = np.iinfo(np.int32).min
_find_terms = kernel(find_terms)


class Indexer:
    """`word_id` numbers a normalised word; tokens for which it is negative are left out."""

    _table: Spellings
    _size: int
    _ids: Array
    _pieces: Array  # what each spelling is to the matcher of terms

    def __init__(self, tokeniser: Tokeniser, word_id: Callable[[str], int]) -> None:
        self._tokeniser = tokeniser
        self._word_id = word_id
        self._term_ids = np.full(len(tokeniser.terms), _UNASKED, np.int32)
        self._forget()

    def index(self, texts: Sequence[str]) -> Batch:
        if max(map(len, texts), default=0) <= 2 * _SLICE:
            return self._index(texts)
        slices = [[self._index_slice(text, start) for start in range(0, len(text) + 1, _SLICE)] for text in texts]
        offsets = offsets_of([sum(len(piece.words) for piece in own) for own in slices])
        tokens, starts, stops, marks = map(np.concatenate, zip(*chain.from_iterable(slices), strict=True))
        return Batch(texts, tokens, offsets, starts, stops, marks)

    def _index_slice(self, text: str, start: int) -> Tokens:
        """The tokens that start in a slice. Tokenising takes many times a text's size, so a long one goes in slices."""
        first = max(start - _MARGIN, 0)
        space = _SPACE.search(text, start + _SLICE + _MARGIN)
        batch = self._index([text[first : space.start() if space else None]])
        own = slice(*batch.starts.searchsorted([start - first, start + _SLICE - first]))
        starts, stops = ((column[own] + first).astype(np.int32) for column in (batch.starts, batch.stops))
        return Tokens(batch.tokens[own], starts, stops, batch.marks[own])

    def _index(self, texts: Sequence[str]) -> Batch:
        spans, words = self._words(self._tokeniser.spans(texts))
        room = len(words) + len(spans.line_ends)
        offsets = np.empty_like(spans.text_starts)
        found = Tokens(words, spans.starts, spans.stops, marks_of(spans))
        stream = Tokens(*(np.empty(room, column.dtype) for column in found))
        lay_out(found, spans.line_ends, spans.text_starts, EDGE, stream, offsets)
        tokens, starts, stops, marks = (array[: offsets[-1]] for array in stream)
        return Batch(texts, tokens, offsets, starts, stops, marks)

    def _words(self, spans: Spans) -> tuple[Spans, Array]:
        """With terms joined."""
        matcher = self._tokeniser.matcher
        words, pieces = np.empty((2, len(spans.starts)), np.int32)
        for first in range(0, len(words), _BLOCK):
            block = slice(first, first + _BLOCK)
            numbers = self._numbers(spans, block)
            words[block] = self._ids.take(numbers)
            if matcher:
                pieces[block] = self._pieces.take(numbers)
        if matcher is None:
            return spans, words
        joined = matcher.join(spans, pieces, _find_terms)
        words = words.take(joined.sources)
        words[joined.places] = self._ids_of_terms(joined.terms)
        return joined.spans, words

    def _ids_of_terms(self, terms: Array) -> Array:
        for term in np.unique(terms[self._term_ids[terms] == _UNASKED]).tolist():
            self._term_ids[term] = self._word_id(self._tokeniser.terms[term])
        return self._term_ids[terms]

    def _numbers(self, spans: Spans, block: slice) -> Array:
        """Each token's spelling, as its place in the table."""
        starts, stops = spans.starts[block], spans.stops[block]
        self._make_room(len(starts), int(stops[-1] - starts[0]))
        numbers = np.empty(len(starts), np.int32)
        n_old = self._size
        self._size = intern(self._table, n_old, spans.characters, starts, stops, numbers)
        if self._size > n_old:
            offsets = self._table.offsets[n_old : self._size + 1]
            fresh = self._table.characters[offsets[0] : offsets[-1]]
            lines = np.insert(fresh, offsets[1:-1] - offsets[0], ord("\n")).tobytes().decode("utf-32-le")
            words = list(map(self._tokeniser.word, lines.split("\n")))
            self._ids[n_old : self._size] = list(map(self._word_id, words))
            if matcher := self._tokeniser.matcher:
                self._pieces[n_old : self._size] = matcher.word_pieces(words)
        return numbers

    def _forget(self) -> None:
        self._size = 0
        self._ids = self._pieces = np.zeros(0, np.int32)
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
        self._ids, self._pieces = np.resize(self._ids, room), np.resize(self._pieces, room)
        intern(self._table, 0, old.characters, old.offsets[:size], old.offsets[1 : size + 1], np.empty(size, np.int32))


def growing_indexer(tokeniser: Tokeniser) -> tuple[Indexer, Mapping[str, int]]:
    """An indexer that numbers words as it meets them, and the numbers that it has given so far."""
    ids: dict[str, int] = defaultdict(count().__next__)
    return Indexer(tokeniser, ids.__getitem__), ids

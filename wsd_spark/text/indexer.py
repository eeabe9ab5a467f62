"""Many texts to a stream of word ids. Python sees each distinct spelling once, and never a token."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import TypeVar

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.interning import Spellings, Tokens, intern, lay_out, no_spellings
from wsd_spark.kernels.jit import kernel
from wsd_spark.kernels.terms import find_terms
from wsd_spark.text.batch import Batch
from wsd_spark.text.marks import EDGE, marks_of
from wsd_spark.text.spans import Spans
from wsd_spark.text.tokeniser import Tokeniser

T = TypeVar("T", str, memoryview)

_BLOCK = 1 << 16
"""Tokens that are looked up at once. The table of spellings needs room for them all to be new."""
_MAX_SPELLINGS = 1 << 21  # with more than this, the table starts again, so that its memory is bounded
_SLICE, _MARGIN = 1 << 20, 1 << 12  # characters
LONG_TEXT = 4 * _SLICE
_SLICED_TYPES = np.int32, np.int32, np.int32, np.uint8
_LEFT_OUT = -1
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
        if max(map(len, texts), default=0) <= LONG_TEXT:
            return self._index(texts)
        return self.index_slices(map(slices_of, texts), sum(map(len, texts)) + len(texts))._replace(texts=texts)

    def index_slices(self, texts: Iterable[Iterable[str]], most_tokens: int) -> Batch:
        """For texts that come in slices, as tokenising takes many times their size. The batch does not hold them."""
        stream = Tokens(*(np.empty(most_tokens, kind) for kind in _SLICED_TYPES))  # unused pages take no memory
        offsets = [0]
        for slices in texts:
            offsets.append(offsets[-1])
            for found in self._tokens_in(slices):
                for column, values in zip(stream, found, strict=True):
                    column[offsets[-1] :][: len(values)] = values
                offsets[-1] += len(found.words)
        tokens, starts, stops, marks = (column[: offsets[-1]] for column in stream)
        return Batch((), tokens, np.array(offsets), starts, stops, marks)

    def _tokens_in(self, slices: Iterable[str]) -> Iterator[Tokens]:
        """Each is read with a margin of text on either side, which its mark and any term depend on."""
        held = ""
        origin = first = 0  # where `held` starts in the text, and where its new tokens do in `held`
        for piece in chain(slices, [None]):
            held += piece or ""
            end = len(held) if piece is None else held.rfind(" ", first, max(len(held) - _MARGIN, 0))
            if end <= first:
                continue
            batch = self._index([held])
            own = slice(*batch.starts.searchsorted([first, end]))
            yield Tokens(batch.tokens[own], batch.starts[own] + origin, batch.stops[own] + origin, batch.marks[own])
            n_dropped = max(end - _MARGIN, 0)
            held = held[n_dropped:]
            origin += n_dropped
            first = end - n_dropped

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
        """A term's id stands for its first token, and its others are left out."""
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
        words[joined.absorbed] = _LEFT_OUT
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
            words = self._tokeniser.words(lines.split("\n"))
            self._ids[n_old : self._size] = list(map(self._word_id, words))
            if matcher := self._tokeniser.matcher:
                self._pieces[n_old : self._size] = matcher.word_pieces(words)
        return numbers

    def _forget(self) -> None:
        self._size = 0
        self._ids = self._pieces = np.zeros(0, np.int32)
        self._table = no_spellings(0, 0)

    def _make_room(self, n_tokens: int, n_characters: int) -> None:
        if self._size > _MAX_SPELLINGS:
            self._forget()
        old = self._table
        size = self._size
        n_characters += old.offsets[size]
        if size + n_tokens <= len(self._ids) and n_characters <= len(old.characters):
            return
        room = 1 << int(size + n_tokens).bit_length()
        self._table = no_spellings(room, 4 * n_characters)
        self._ids, self._pieces = np.resize(self._ids, room), np.resize(self._pieces, room)
        intern(self._table, 0, old.characters, old.offsets[:size], old.offsets[1 : size + 1], np.empty(size, np.int32))


def slices_of(text: T) -> Iterator[T]:
    return (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))


def growing_indexer(tokeniser: Tokeniser) -> tuple[Indexer, Mapping[str, int]]:
    """An indexer that numbers words as it meets them, and the numbers that it has given so far."""
    ids: dict[str, int] = defaultdict(count().__next__)
    return Indexer(tokeniser, ids.__getitem__), ids

"""Terms: phrases, and spellings with punctuation, that each count as one token.

They are matched as runs of *pieces*: tokens and punctuation marks. A mark's piece also says whether it touches a token
on each side, so that "at&t" is not "at & t", and ".net" is not in "example.net".
"""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, runs
from wsd_spark.kernels import terms as kernels
from wsd_spark.kernels.terms import Found, Text, Trie
from wsd_spark.text.spans import Spans
from wsd_spark.text.vocabulary import ids_of

PLAIN_MARKS = str.maketrans("\u2019\u02bc\u2010\u2011", "''--")
"""Apostrophes and hyphens that typesetting puts in place of the keyboard's."""
_WAYS_TO_TOUCH = 4
_ALL_CHARACTERS = 0x110000
_SIEVE_BITS = 21


class Joined(NamedTuple):
    spans: Spans  # a term's first token has its whole span, and its other tokens start there too
    places: Array  # of the terms' first tokens
    terms: Array  # which each of those is
    absorbed: Array  # the terms' other tokens


class TermMatcher:
    def __init__(self, terms: Spans) -> None:
        """The terms are the texts of the spans, as the vocabulary spells them."""
        words = terms.spellings()
        bounds = terms.starts.searchsorted(terms.text_starts)
        firsts, is_alone = bounds[:-1], np.diff(bounds) == 1
        alone = dict.fromkeys(words[first] for first in firsts[is_alone].tolist())  # such as the c of c++
        self._n_alone = len(alone)
        self._word_pieces = ids_of(alone | dict.fromkeys(words))
        self._no_word = len(self._word_pieces)
        pieces = self.word_pieces(words)
        mark_pieces = _mark_pieces(terms, self._no_word + 1)
        n_pieces = int(mark_pieces.max()) + _WAYS_TO_TOUCH
        self._trie = Trie(_hashed(_edges(*_pieces_by_term(terms, pieces, mark_pieces), n_pieces)), mark_pieces)
        # Few tokens start a term, and the others are sieved out by their word and the next.
        self._is_pair = np.zeros(1 << _SIEVE_BITS, bool)
        self._is_pair[_pair_slots(pieces)[firsts[~is_alone]]] = True

    def word_pieces(self, words: Sequence[str]) -> Array:
        return np.fromiter(map(self._word_pieces.get, words, repeat(self._no_word)), np.int32, len(words))

    def join(self, spans: Spans, pieces: Array, find_terms: Callable[..., int] = kernels.find_terms) -> Joined:
        """`pieces` has that of each token."""
        may_start = pieces < self._n_alone
        may_start[:-1] |= self._is_pair.take(_pair_slots(pieces))
        candidates = np.flatnonzero(may_start)
        text = Text(spans.characters, pieces, spans.starts, spans.stops, spans.punctuation, spans.line_ends)
        room = np.empty((len(Found._fields), len(candidates)), np.int64)
        n_found = find_terms(text, candidates, self._trie, Found(*room))
        return _joined(spans, Found(*room[:, :n_found]))


def _joined(spans: Spans, found: Found) -> Joined:
    """The starts and stops are changed in place."""
    starts, stops, places = spans.starts, spans.stops, found.first_tokens
    stops[places] = stops[found.end_tokens - 1]
    has_marks = np.flatnonzero(found.end_marks > found.first_marks)
    marked, firsts, ends = places[has_marks], found.first_marks[has_marks], found.end_marks[has_marks]
    starts[marked] = np.minimum(starts[marked], spans.punctuation[firsts])
    stops[marked] = np.maximum(stops[marked], spans.punctuation[ends - 1] + 1)
    n_absorbed = found.end_tokens - places - 1
    absorbed = runs(places + 1, n_absorbed)
    starts[absorbed] = starts[places].repeat(n_absorbed)
    punctuation = np.delete(spans.punctuation, runs(firsts, ends - firsts))
    return Joined(spans._replace(punctuation=punctuation), places, found.terms, absorbed)


def _mark_pieces(terms: Spans, first: int) -> Array:
    """By code point. All the marks that no term has get the `first`."""
    marks = np.unique(terms.characters[terms.punctuation])
    pieces = np.full(_ALL_CHARACTERS, first, np.int32)
    pieces[marks] = first + _WAYS_TO_TOUCH * (1 + np.arange(len(marks)))
    pieces[list(PLAIN_MARKS)] = pieces[list(PLAIN_MARKS.values())]
    return pieces


def _pieces_by_term(terms: Spans, word_pieces: Array, mark_pieces: Array) -> tuple[Array, Array]:
    """End to end, and where each term's start."""
    marks = mark_pieces[terms.characters[terms.punctuation]]
    marks += kernels.TOUCHES_LEFT * np.isin(terms.punctuation, terms.stops)
    marks += kernels.TOUCHES_RIGHT * np.isin(terms.punctuation + 1, terms.starts)
    places = np.append(terms.starts, terms.punctuation)
    order = np.argsort(places)
    return np.append(word_pieces, marks)[order], places[order].searchsorted(terms.text_starts)


def _edges(pieces: Array, offsets: Array, n_pieces: int) -> Array:
    """The rows of a `Trie`, a level at a time."""
    lengths = np.diff(offsets)
    nodes = pieces[offsets[:-1]].astype(np.int64) + 1  # the one that each term has reached
    rows = np.zeros((0, 4), np.int64)
    for depth in range(1, lengths.max()):
        terms = np.flatnonzero(lengths > depth)
        pairs, edges = np.unique(nodes[terms] * n_pieces + pieces[offsets[terms] + depth], return_inverse=True)
        new_nodes = n_pieces + 1 + len(rows) + np.arange(len(pairs))
        nodes[terms] = new_nodes[edges]
        ended = np.full(len(pairs), -1)
        is_last = lengths[terms] == depth + 1
        ended[edges[is_last]] = terms[is_last]
        rows = np.vstack([rows, np.column_stack([*np.divmod(pairs, n_pieces), new_nodes, ended])])
    rows[~np.isin(rows[:, 2], rows[:, 0]), 2] = kernels.LEAF
    return rows


def _hashed(rows: Array) -> Array:
    table = np.zeros((2 << len(rows).bit_length(), rows.shape[1]), np.int32)
    slots = rows[:, 0] * kernels.NODE_STRIDE + rows[:, 1] * kernels.PIECE_STRIDE >> kernels.SLOT_SHIFT
    while len(rows):  # of the rows that want a free slot, one gets it, and all others try the next
        slots %= len(table)
        is_free = table[slots, 2] == 0
        table[slots[is_free]] = rows[is_free]
        is_left = (table[slots] != rows).any(axis=1)
        rows, slots = rows[is_left], slots[is_left] + 1
    return table


def _pair_slots(pieces: Array) -> Array:
    """A place in the sieve for each piece with the next."""
    slots = pieces[:-1].view(np.uint32) * np.uint32(kernels.NODE_STRIDE)
    slots >>= 32 - _SIEVE_BITS
    slots ^= pieces[1:].view(np.uint32)
    slots &= (1 << _SIEVE_BITS) - 1
    return slots.view(np.int32)

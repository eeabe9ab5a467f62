"""Finding phrases of one or more tokens in a batch, longest first."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array
from wsd_spark.text.batch import Batch

_NO_PHRASE = -1
_PAST_ALL_EDGES = np.iinfo(np.int64).max  # ends the sorted edges, so that every search lands on one


class Matches(NamedTuple):
    firsts: Array
    lengths: Array
    phrases: Array


class PhraseTrie:
    """A node is the start of some phrase. That of a single token is the token's id, and longer ones follow those."""

    def __init__(self, phrases: Iterable[Iterable[int]], n_ids: int) -> None:
        self._n_ids = n_ids
        children: dict[int, int] = {}
        last_nodes = []
        for node, *rest in phrases:
            for token in rest:
                node = children.setdefault(node * n_ids + token, n_ids + len(children))
            last_nodes.append(node)
        self._phrase_at = np.full(n_ids + len(children), _NO_PHRASE)
        self._phrase_at[last_nodes] = np.arange(len(last_nodes))
        edges = np.array([*children, _PAST_ALL_EDGES])
        order = np.argsort(edges)
        self._edges = edges[order]
        self._children = n_ids + order

    def longest(self, batch: Batch) -> tuple[Array, Array]:
        """The longest phrase that starts at each token, or -1, and its length. One character may part its tokens."""
        tokens = batch.tokens
        is_word = tokens != BOUNDARY
        phrases = np.where(is_word, self._phrase_at[tokens], _NO_PHRASE)
        lengths = np.ones(len(tokens), np.int64)
        joins_next = is_word[:-1] & is_word[1:] & (batch.starts[1:] - batch.stops[:-1] == 1)
        firsts = np.flatnonzero(joins_next)
        nodes = tokens[firsts].astype(np.int64)
        length = 1
        while len(firsts):  # all the starts that are still in the trie take one more step together
            has_edge, nodes = self._step(nodes, tokens[firsts + length])
            goes_on = has_edge & joins_next[firsts + length - 1]
            firsts, nodes = firsts[goes_on], nodes[goes_on]
            length += 1
            has_ended = self._phrase_at[nodes] != _NO_PHRASE
            phrases[firsts[has_ended]] = self._phrase_at[nodes[has_ended]]
            lengths[firsts[has_ended]] = length
        return phrases, lengths

    def find(self, batch: Batch) -> Matches:
        """Of phrases that overlap, the one that starts first is taken."""
        phrases, lengths = self.longest(batch)
        for first in np.flatnonzero(lengths > 1).tolist():
            if phrases[first] != _NO_PHRASE:
                phrases[first + 1 : first + lengths[first]] = _NO_PHRASE
        firsts = np.flatnonzero(phrases != _NO_PHRASE)
        return Matches(firsts, lengths[firsts], phrases[firsts])

    def _step(self, nodes: Array, tokens: Array) -> tuple[Array, Array]:
        """Whether each node has an edge for its token, and if so where that leads."""
        wanted = nodes * self._n_ids + tokens
        places = np.searchsorted(self._edges, wanted)
        return self._edges[places] == wanted, self._children[places]

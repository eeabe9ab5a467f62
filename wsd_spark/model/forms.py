"""Finding headwords in running text, where they may be inflected or several tokens long."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.errors import InputError
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, pack_words, unpack_words

PARTS_OF_SPEECH = {"n": 1, "v": 2, "a": 4, "r": 8, "x": 16}
"""Noun, verb, adjective, adverb and other, as bits."""
ANY_PART = sum(PARTS_OF_SPEECH.values())


class Targets(NamedTuple):
    """Occurrences of headwords in a stream of tokens."""

    firsts: Array
    lasts: Array
    words: Array
    parts: Array
    """The parts of speech that each may be."""

    def take(self, chosen: Array) -> "Targets":
        return Targets._make(column[chosen] for column in self)


def part_bits(pos: str | None) -> int:
    if pos and pos not in PARTS_OF_SPEECH:
        raise InputError(f"The part of speech {pos!r} is not known. Give one of {', '.join(PARTS_OF_SPEECH)}.")
    return PARTS_OF_SPEECH[pos] if pos else ANY_PART


def spellings(tokeniser: Tokeniser, phrases: Sequence[str]) -> list[str]:
    """Each phrase as a headword is spelt: its tokens' words, joined by spaces."""
    spans = tokeniser.spans(phrases)
    words = [tokeniser.word(spans.text[a:b]) for a, b in zip(spans.starts.tolist(), spans.stops.tolist(), strict=True)]
    bounds = np.searchsorted(spans.starts, spans.text_starts).tolist()
    return [" ".join(words[bounds[index] : bounds[index + 1]]) for index in range(len(phrases))]


def form_arrays(readings: Iterable[tuple[str, int, int, float]]) -> dict[str, Array]:
    """From each form, headword, part of speech and weight. A form goes to the headword with the most weight."""
    options: dict[str, dict[int, dict[int, float]]] = {}
    for form, word, part, weight in readings:
        parts = options.setdefault(form, {}).setdefault(word, {})
        parts[part] = max(weight, parts.get(part, 0))
    best = [max(words.items(), key=lambda item: sum(item[1].values())) for words in options.values()]
    return {
        "forms": pack_words(list(options)),
        "form_words": np.array([word for word, _ in best], np.int32),
        "form_parts": np.array([reduce(or_, parts) for _, parts in best], np.uint8),
    }


class Forms:
    """Token ids extend the vocabulary's: then come the other words of forms, and last one id for all the rest."""

    def __init__(self, arrays: Mapping[str, Array], vocabulary: Vocabulary) -> None:
        self.spellings = Vocabulary(unpack_words(arrays["forms"]), np.zeros(0))
        self.words, self.parts, self._vocabulary = arrays["form_words"], arrays["form_parts"], vocabulary

    @cached_property
    def _ids(self) -> dict[str, int]:
        words = dict.fromkeys([*self._vocabulary.words, *" ".join(self.spellings.words).split(" ")])
        return dict(zip(words, range(len(words)), strict=True))

    def token_id(self, word: str) -> int:
        return self._ids.get(word, len(self._ids))

    @cached_property
    def _trie(self) -> tuple[Array, Array, Array]:
        """Sorted edges (node << 32 | token), the node that each leads to, and each node's form or -1.

        A token's id is also the node that it leads to from the root.
        """
        n_roots, edges, ends = len(self._ids) + 1, dict[int, int](), []
        for form in self.spellings.words:
            node, *rest = map(self._ids.__getitem__, form.split(" "))
            for token in rest:
                node = edges.setdefault(node << 32 | token, n_roots + len(edges))
            ends.append(node)
        forms, keys = np.full(n_roots + len(edges), -1), np.array([*edges, 1 << 62])
        forms[ends] = np.arange(len(ends))
        order = np.argsort(keys)
        return keys[order], n_roots + order, forms

    def longest(self, tokens: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
        """The longest form that starts at each token, or -1, and its length. One character may part its tokens."""
        edges, children, node_forms = self._trie
        forms, lengths = np.where(tokens >= 0, node_forms[tokens], -1), np.ones(len(tokens), np.int64)
        is_joined = (tokens[:-1] >= 0) & (tokens[1:] >= 0) & (starts[1:] - stops[:-1] == 1)
        firsts = np.flatnonzero(is_joined)
        nodes, length = tokens[firsts].astype(np.int64), 1
        while len(firsts):
            keys = nodes << 32 | tokens[firsts + length]
            places = np.searchsorted(edges, keys)
            goes_on = (edges[places] == keys) & is_joined[firsts + length - 1]
            firsts, nodes, length = firsts[goes_on], children[places[goes_on]], length + 1
            ended = node_forms[nodes] >= 0
            forms[firsts[ended]], lengths[firsts[ended]] = node_forms[nodes[ended]], length
        return forms, lengths

    def find(self, tokens: Array, starts: Array, stops: Array) -> Targets:
        """Every form in a stream. Of forms that overlap, the one that starts first is taken."""
        forms, lengths = self.longest(tokens, starts, stops)
        for first in np.flatnonzero(lengths > 1).tolist():
            if forms[first] >= 0:
                forms[first + 1 : first + lengths[first]] = -1
        firsts = np.flatnonzero(forms >= 0)
        return Targets(firsts, firsts + lengths[firsts] - 1, self.words[forms[firsts]], self.parts[forms[firsts]])

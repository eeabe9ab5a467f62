"""The words next to each sense: those of its own concept, and those of the concepts one edge away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from wsd_spark.arrays import BOUNDARY, Array, owners, places_in_runs, rarity
from wsd_spark.dictionary.lexicon import Lexicon
from wsd_spark.text.indexer import Indexer
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, ids_of

_MOST_EDGES = 100  # a concept with more edges takes words from an even sample of them


class Neighbourhoods(NamedTuple):
    words: csr_array  # a row of weights for each sense, with a column for each word of the vocabulary
    degrees: Array  # how many concepts each sense's concept is joined to
    dangling: list[tuple[str, str]]  # edges with an end that the lexicon lacks


def bags_of(texts: Sequence[str], tokeniser: Tokeniser, vocabulary: Vocabulary) -> csr_array:
    """Each text's known words, weighted by their rarity."""
    batch = Indexer(tokeniser, vocabulary.find).index(texts)
    is_word = batch.tokens != BOUNDARY
    words = batch.tokens[is_word]
    rows = owners(batch.offsets)[is_word].astype(np.int32)
    return csr_array((rarity(vocabulary.counts)[words], (rows, words)), (len(texts), len(vocabulary)))


def neighbourhoods(
    lexicon: Lexicon, concepts: Sequence[str], own_words: Array, tokeniser: Tokeniser, vocabulary: Vocabulary
) -> Neighbourhoods:
    """For senses with the given concepts. A sense's own word, whose id may be -1, is not its neighbour."""
    texts = {concept: [gloss, lexicon.examples.get(concept, "")] for concept, gloss in lexicon.glosses.items()}
    for entry in lexicon.entries:
        texts.setdefault(entry.concept, []).append(entry.lemma)
    ids = ids_of(texts)
    bags = _damped(bags_of([" ".join(parts) for parts in texts.values()], tokeniser, vocabulary))
    edges, dangling = _adjacency(lexicon.edges, ids)
    degrees = np.diff(edges.indptr)
    chosen = np.array([ids[concept] for concept in concepts])
    # A concept that is joined to everything says little about any one of its neighbours.
    near = _damped(_thinned(edges) @ diags_array((1 + degrees.astype(np.float32)) ** -0.5))
    words = (bags + near @ bags)[chosen]
    words.data[words.indices == np.repeat(own_words, np.diff(words.indptr))] = 0
    words.eliminate_zeros()
    return Neighbourhoods(words, degrees[chosen], dangling)


def strongest(words: csr_array, senses: Array, n: int) -> Array:
    """A row for every sense. Those of `senses` hold their `n` heaviest neighbours, and the rest is -1."""
    chosen = words[senses]
    best = np.full((words.shape[0], n), -1, np.int32)
    rows = owners(chosen.indptr)
    ids = chosen.indices[np.lexsort([-chosen.data, rows])]
    places = places_in_runs(chosen.indptr)
    best[senses[rows[places < n]], places[places < n]] = ids[places < n]
    return best


def _adjacency(edges: list[tuple[str, str]], ids: dict[str, int]) -> tuple[csr_array, list[tuple[str, str]]]:
    ends = np.array([ids.get(end, -1) for edge in edges for end in edge], np.int32).reshape(-1, 2)
    is_whole = ends.min(axis=1) >= 0
    pairs = ends[is_whole & (ends[:, 0] != ends[:, 1])]
    matrix = csr_array((np.ones(len(pairs), bool), pairs.T), (len(ids), len(ids)))
    return (matrix + matrix.T).astype(np.float32), [edges[index] for index in np.flatnonzero(~is_whole)]


def _thinned(edges: csr_array) -> csr_array:
    strides = -(-np.diff(edges.indptr) // _MOST_EDGES)
    thinned = edges.copy()
    thinned.data[np.arange(edges.nnz) % strides[owners(edges.indptr)] > 0] = 0
    thinned.eliminate_zeros()
    return thinned


def _damped(matrix: csr_array) -> csr_array:
    """Rows whose sums are the square roots of what they were: more words weigh more, but not in proportion."""
    return csr_array(diags_array(np.maximum(matrix.sum(axis=1), np.float32(1e-9)) ** -0.5) @ matrix)

"""Instance-context embeddings (Kågebäck et al. 2015): an occurrence as the weighted mean of its context."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.simd import Floats, Rows, dots, load, row, set_row, store, total, zero_row


class Repeats(NamedTuple):
    """What becomes of the target word's other occurrences in its window."""

    are_skipped: bool
    beyond: np.float32  # the weight of the words past a skipped one


SKIPPED = Repeats(True, np.float32(1))


class SpaceRows(NamedTuple):
    targets: Rows
    contexts: Rows
    features: Rows  # what a context word adds to a centroid
    window: int
    repeats: Repeats


class Context(NamedTuple):
    words: Array
    weights: Array


def no_context(window: int) -> Context:
    size = padded(2 * window + 4)
    return Context(np.zeros(size, np.uint32), np.zeros(size, np.float32))


@inline
def unit(vector: Floats) -> Floats:
    return vector * (1 / max(np.sqrt(total(vector * vector)), np.float32(1e-20)))


@inline
def gather_context(tokens: Array, position: int, window: int, repeats: Repeats, context: Context) -> int:
    """List the window's words with their triangular weights, and return how many there are."""
    n_words = 0
    for side, room in (-1, position), (1, len(tokens) - 1 - position):
        step = np.float32(1 / window)
        for distance in range(1, min(window, room) + 1):
            word = tokens[np.uint64(position + side * distance)]
            if word < 0:
                break
            if word == tokens[position] and repeats.are_skipped:
                step = np.float32(1 / window) * repeats.beyond
                continue
            context.words[np.uint64(n_words)] = word
            context.weights[np.uint64(n_words)] = np.float32(window + 1 - distance) * step
            n_words += 1
    return n_words


@inline
def centroid(word: int, n_words: int, space: SpaceRows, context: Context) -> Floats:
    target = row(space.targets, word)
    for start in range(0, n_words, LANES):
        relevance, _ = logistic(dots(target, space.contexts, context.words, start, n_words))
        store(context.weights, start, load(context.weights, start) * relevance)
    result = zero_row(space.features)
    for index in range(n_words):
        result += context.weights[index] * row(space.features, context.words[index])
    return unit(result)


@kernel
def pool_passages(centroids: Rows, passages: Array, pooling: float, weights: Array) -> None:
    """Turn each centroid towards the mean of the others in its passage, and weigh it by 1/√(their number).

    The occurrences of a passage must be adjacent.
    """
    start = 0
    while start < len(passages):
        stop, together = start, zero_row(centroids)
        while stop < len(passages) and passages[stop] == passages[start]:
            together += row(centroids, stop)
            stop += 1
        for index in range(start, stop):
            own = row(centroids, index)
            pooled = unit(own + (together - own) * (pooling / max(stop - start - 1, 1)))
            set_row(centroids, index, pooled * np.sqrt(total(own * own)))
            weights[index] = 1 / np.sqrt(stop - start)
        start = stop

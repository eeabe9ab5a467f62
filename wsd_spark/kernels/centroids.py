"""Instance-context embeddings (Kågebäck et al. 2015): an occurrence as the weighted mean of its context."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.simd import Floats, Rows, dots, load, prefetch_row, row, set_row, store, total, zero_row


class Repeats(NamedTuple):
    """What becomes of the target word's other occurrences in its window."""

    are_skipped: bool
    beyond: np.float32  # the weight of the words past a skipped one


SKIPPED = Repeats(True, np.float32(1))


class Context(NamedTuple):
    words: Array
    weights: Array


class Memo(NamedTuple):
    """Spares most loads of context vectors where one target's occurrences come together. Otherwise it has no words."""

    targets: Array  # for each word, the target that its `relevance` is for
    relevance: Array
    missing: Context


class SpaceRows(NamedTuple):
    targets: Rows
    contexts: Rows
    features: Rows  # what a context word adds to a centroid
    window: int
    repeats: Repeats
    memo: Memo


def no_context(window: int) -> Context:
    size = padded(2 * window + 4)
    return Context(np.zeros(size, np.uint32), np.zeros(size, np.float32))


def no_memo(n_words: int, window: int) -> Memo:
    return Memo(np.full(n_words, -1, np.int32), np.empty(n_words, np.float32), no_context(window))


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
def _weigh(target: int, n_words: int, space: SpaceRows, context: Context) -> None:
    """By each word's relevance to the target."""
    vector = row(space.targets, target)
    for start in range(0, n_words, LANES):
        relevance, _ = logistic(dots(vector, space.contexts, context.words, start, n_words))
        store(context.weights, start, load(context.weights, start) * relevance)


@inline
def _weigh_from_memo(target: int, n_words: int, space: SpaceRows, context: Context) -> None:
    targets, relevance, missing = space.memo
    n_missing = 0
    for index in range(n_words):
        word = context.words[index]
        missing.words[np.uint64(n_missing)] = word
        n_missing += targets[word] != target
        targets[word] = target
    for index in range(n_missing):
        missing.weights[index] = 1
        prefetch_row(space.contexts, missing.words[index])
        prefetch_row(space.features, missing.words[index])
    _weigh(target, n_missing, space, missing)
    for index in range(n_missing):
        relevance[missing.words[index]] = missing.weights[index]
    for index in range(n_words):
        context.weights[index] *= relevance[context.words[index]]


@inline
def centroid(word: int, n_words: int, space: SpaceRows, context: Context) -> Floats:
    if len(space.memo.targets):
        _weigh_from_memo(word, n_words, space, context)
    else:
        _weigh(word, n_words, space, context)
    result = zero_row(space.features)
    for index in range(n_words):
        result += context.weights[index] * row(space.features, context.words[index])
    return unit(result)


@kernel
def pool_passages(points: Rows, is_topic: Rows, passages: Array, pooling: float, pooled: Rows, weights: Array) -> None:
    """Turn each point's topic towards the mean of the others in its passage, and weigh it by 1/√(their number).

    The occurrences of a passage must be adjacent. `is_topic` has one row, of ones and zeros.
    """
    start = 0
    while start < len(passages):
        stop, together = start, zero_row(points)
        while stop < len(passages) and passages[stop] == passages[start]:
            together += row(points, stop) * row(is_topic, 0)
            stop += 1
        for index in range(start, stop):
            own = row(points, index) * row(is_topic, 0)
            turned = unit(own + (together - own) * (pooling / max(stop - start - 1, 1)))
            set_row(pooled, index, row(points, index) - own + turned * np.sqrt(total(own * own)))
            weights[index] = 1 / np.sqrt(stop - start)
        start = stop

"""The bag of context words of a group of occurrences, and what is computed from it."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array
from wsd_spark.kernels.centroids import SKIPPED, Context, gather_context
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.ranking import rank
from wsd_spark.kernels.simd import Rows, dots, row, set_row, store, zero_row


class Groups(NamedTuple):
    """Occurrences in a stream of tokens: group g has `positions[offsets[g]:offsets[g + 1]]`."""

    tokens: Array
    positions: Array
    passages: Array
    offsets: Array
    window: int


class Bag(NamedTuple):
    words: Array
    masses: Array
    slots: Array  # where each word of the vocabulary stands in `words`, or -1
    latest: Array  # the last document that each entry was seen in
    context: Context


@inline
def _fill(groups: Groups, group: int, by_passage: bool, bag: Bag) -> int:
    """Add up each word's triangular weights, or else count the passages that it is seen in. Returns the bag's size."""
    size = 0
    for member in range(groups.offsets[group], groups.offsets[group + 1]):
        for index in range(
            gather_context(groups.tokens, groups.positions[member], groups.window, SKIPPED, bag.context)
        ):
            word = bag.context.words[index]
            if bag.slots[word] < 0:
                bag.slots[word], bag.words[size], bag.masses[size], bag.latest[size] = size, word, 0, -1
                size += 1
            slot = np.uint64(bag.slots[word])
            bag.masses[slot] += (
                bag.latest[slot] != groups.passages[member] if by_passage else bag.context.weights[index]
            )
            bag.latest[slot] = groups.passages[member]
    for index in range(size):
        bag.slots[bag.words[index]] = -1
    return size


@kernel
def fill_bag(groups: Groups, group: int, bag: Bag) -> int:
    return _fill(groups, group, False, bag)


@kernel
def find_telling_words(groups: Groups, shares: Array, bag: Bag, best: Array) -> None:
    """For each group, the words in most passages beyond what their `shares` of the corpus would predict."""
    for group in range(len(best)):
        size, mass = _fill(groups, group, True, bag), 0.0
        for slot in range(size):
            mass += bag.masses[slot]
        for slot in range(size):
            seen = bag.masses[slot]
            if seen >= 2:
                bag.masses[slot] = np.sqrt(seen - 1) * (np.log(seen / (mass * shares[bag.words[slot]])) - 1)
                if bag.masses[slot] > 0:
                    rank(slot, bag.masses, best[group])
        for place in range(best.shape[1]):
            if best[group, place] >= 0:
                best[group, place] = bag.words[best[group, place]]


@kernel
def fill_gradients(
    vectors: Rows, contexts: Rows, offsets: Array, words: Array, weights: Array, gains: Array, gradients: Rows
) -> None:
    """The gradient of Σ |weight| · log σ(±vector · context) for each vector, over its own run of weighted words.

    A negative weight marks a negative sample. Runs start at multiples of the lane count.
    """
    for index in range(len(vectors.values)):
        vector, gradient = row(vectors, index), zero_row(vectors)
        for start in range(offsets[index], offsets[index + 1], LANES):
            chance, _ = logistic(dots(vector, contexts, words, start, start + LANES))
            store(gains, 0, chance)
            for lane in range(LANES):
                weight = weights[start + lane]
                gradient += (max(weight, 0) - abs(weight) * gains[lane]) * row(contexts, words[start + lane])
        set_row(gradients, index, gradient)

"""The hierarchical softmax: a Huffman tree, and the nodes that a sliding window of context words visits."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import LANES, Array, padded
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.maths import logistic
from wsd_spark.kernels.simd import ROWS_AT_ONCE, Rows, load, row_products, splat, store, store_totals, total


class Paths(NamedTuple):
    """Each word's way from the root, as steps of 2 * node + bit."""

    offsets: Array
    steps: Array


class Visits(NamedTuple):
    """The distinct nodes on the paths of a window's words, so that each is scored once."""

    nodes: Array
    times: Array
    ones: Array
    """How many of a node's visits take bit 1. Like `times`, it is 0 past the last node."""
    slots: Array  # where each node of the tree stands in `nodes`, or -1
    state: Array  # the number of nodes, then the window's start, centre and stop
    first_word: int  # words before this one, the most frequent, are passed over


def no_visits(paths: Paths, window: int, depth: int, first_word: int = 0) -> Visits:
    """`depth` is the length of the longest path."""
    size = padded(4 * window * depth) + LANES  # two windows, while one replaces the other
    times, ones = np.zeros((2, size), np.float32)
    return Visits(
        np.zeros(size, np.uint32),
        times,
        ones,
        np.full(len(paths.offsets), -1, np.int32),
        np.array([0, 0, -1, 0]),
        first_word,
    )


@kernel
def join_lightest(weights: Array, parents: Array, bits: Array) -> None:
    """Huffman's algorithm. The first half of `weights` holds the leaves in falling order; inner nodes follow."""
    n_words = (len(weights) + 1) // 2
    leaf, inner = n_words - 1, n_words
    for node in range(n_words, len(weights)):
        for bit in (1, 0):
            if leaf >= 0 and (inner == node or weights[leaf] <= weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            weights[node] += weights[child]
            parents[child], bits[child] = node, bit


@inline
def _enter(word: int, paths: Paths, visits: Visits, n_nodes: int) -> int:
    for index in range(paths.offsets[word], paths.offsets[word + 1]):
        step = paths.steps[np.uint64(index)]  # unsigned indices spare Numba's test for negative ones
        node = np.uint64(step >> 1)
        known = visits.slots[node]
        slot = np.uint64(n_nodes if known < 0 else known)
        n_nodes += known < 0
        visits.slots[node], visits.nodes[slot] = slot, node
        visits.times[slot] += np.float32(1)
        visits.ones[slot] += np.float32(step & 1)
    return n_nodes


@inline
def _leave(word: int, paths: Paths, visits: Visits, n_nodes: int) -> int:
    for index in range(paths.offsets[word], paths.offsets[word + 1]):
        step = paths.steps[np.uint64(index)]
        node = np.uint64(step >> 1)
        slot = np.uint64(visits.slots[node])
        visits.times[slot] -= np.float32(1)
        visits.ones[slot] -= np.float32(step & 1)
        if visits.times[slot] == 0:
            n_nodes -= 1
            last = np.uint64(n_nodes)
            visits.nodes[slot], visits.times[slot] = visits.nodes[last], visits.times[last]
            visits.ones[slot] = visits.ones[last]
            visits.times[last], visits.ones[last] = 0, 0
            visits.slots[visits.nodes[last]] = slot
            visits.slots[node] = -1
    return n_nodes


@inline
def slide(tokens: Array, start: int, centre: int, stop: int, paths: Paths, visits: Visits) -> int:
    """Move the window, touching only the words that enter or leave it. Returns its number of nodes."""
    n_nodes = visits.state[0]
    old_start = visits.state[1]
    old_centre = visits.state[2]
    old_stop = visits.state[3]
    for position in range(start, stop):
        is_new = position != centre and (position == old_centre or not old_start <= position < old_stop)
        if is_new and tokens[position] >= visits.first_word:
            n_nodes = _enter(tokens[position], paths, visits, n_nodes)
    for position in range(old_start, old_stop):
        is_gone = position != old_centre and (position == centre or not start <= position < stop)
        if is_gone and tokens[position] >= visits.first_word:
            n_nodes = _leave(tokens[position], paths, visits, n_nodes)
    visits.state[0], visits.state[1], visits.state[2], visits.state[3] = n_nodes, start, centre, stop
    return n_nodes


@inline
def score_nodes(vectors: Rows, first: int, n: int, nodes: Rows, visits: Visits, products: Array) -> None:
    """For each of `n` vectors, a row of its dot products with the window's nodes."""
    for start in range(0, visits.state[0], ROWS_AT_ONCE):
        for index in range(n):
            found = row_products(vectors, first + index, nodes, visits.nodes, start)
            store_totals(products, index * products.shape[1] + start, found)


@inline
def log_likelihood(visits: Visits, slopes: Array) -> float:
    """Σ log p(context word | vector). `slopes` holds the vector's products, and gets the derivative by each."""
    n_nodes = visits.state[0]
    result = splat(0)
    for start in range(0, n_nodes, LANES):
        product = load(slopes, start)
        times = load(visits.times, start)
        ones = load(visits.ones, start)
        chance, log_chance = logistic(product)
        store(slopes, start, times - ones - times * chance)
        result += times * log_chance - ones * product
    return total(result)

"""Exact nearest neighbours by blocked matrix products."""

import numpy as np

from wsd_spark.arrays import Array

_BLOCK_VALUES = 1 << 24
_MAX_QUERIES = 256
_FREQUENT = 25_000


def nearest(queries: Array, candidates: Array, n: int) -> tuple[Array, Array]:
    """For each query, the `n` candidates with the largest dot products, best first, and those products.

    Candidates are dealt into piles. The best `n` lie in the `n` piles with the largest maxima, so only those are sorted.
    """
    n = min(n, len(candidates))
    ids, products = np.zeros((len(queries), n), np.int32), np.zeros((len(queries), n), np.float32)
    if not n:
        return ids, products
    depth = max(1, int((len(candidates) / n) ** 0.5 / 2))
    n_piles = -(-len(candidates) // depth)
    step = max(1, min(_MAX_QUERIES, len(queries), _BLOCK_VALUES // len(candidates)))
    scores = np.full((step, depth * n_piles), -np.inf, np.float32)
    for start in range(0, len(queries), step):
        block = scores[: len(queries) - start]
        np.matmul(queries[start : start + step], candidates.T, out=block[:, : len(candidates)])
        piles = np.argpartition(block.reshape(len(block), depth, n_piles).max(axis=1), -n, axis=1)[:, -n:]
        contenders = (piles[:, :, None] + n_piles * np.arange(depth)).reshape(len(block), -1)
        values = np.take_along_axis(block, contenders, axis=1)
        best = np.argsort(-values, axis=1)[:, :n]
        ids[start : start + step] = np.take_along_axis(contenders, best, axis=1)
        products[start : start + step] = np.take_along_axis(values, best, axis=1)
    return ids, products


def nearest_of_other_words(queries: slice, n: int, directions: Array, words: Array, counts: Array) -> Array:
    """For some senses, the `n` nearest frequent senses of other words, and -1 where there are fewer.

    Frequent senses make better descriptions, and keep the cost linear in the vocabulary.
    """
    candidates = np.sort(np.argsort(-counts, kind="stable")[:_FREQUENT])
    ids = candidates[nearest(directions[queries], directions[candidates], n + 4)[0]]
    is_own = words[ids] == words[queries, None]
    order = np.argsort(is_own, axis=1, kind="stable")[:, :n]
    result = np.full((len(ids), n), -1, np.int32)
    result[:, : order.shape[1]] = np.take_along_axis(np.where(is_own, -1, ids), order, axis=1)
    return result

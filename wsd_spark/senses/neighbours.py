"""Exact nearest neighbours by blocked matrix products."""

import numpy as np

from wsd_spark.arrays import Array

_BLOCK_VALUES = 1 << 22  # maxima of piles that are held at once
_TILE_VALUES = 1 << 18  # products that fit a core's cache
_MAX_QUERIES = 512
_FREQUENT = 25_000
_SPARE = 4  # more are sought, as some will be the word's own


def nearest(queries: Array, candidates: Array, n: int) -> tuple[Array, Array]:
    """For each query, the `n` candidates with the largest dot products, best first, and those products.

    Candidates are cut into piles. The best `n` lie in the `n` piles with the largest maxima, so only those are sorted.
    """
    n = min(n, len(candidates))
    ids = np.zeros((len(queries), n), np.int32)
    products = np.zeros((len(queries), n), np.float32)
    if not n:
        return ids, products
    depth = max(1, int((len(candidates) / n) ** 0.5 / 4))
    step = max(1, min(_MAX_QUERIES, _BLOCK_VALUES * depth // len(candidates)))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        piles = np.argpartition(_pile_maxima(queries[block], candidates, depth), -n, axis=1)[:, -n:]
        contenders = (depth * np.sort(piles)[:, :, None] + np.arange(depth)).reshape(len(piles), -1)
        pairs = zip(queries[block], contenders, strict=True)
        values = np.stack([candidates.take(own, axis=0, mode="clip") @ query for query, own in pairs])
        values[contenders >= len(candidates)] = -np.inf
        best = np.argsort(-values, axis=1, kind="stable")[:, :n]
        ids[block], products[block] = (np.take_along_axis(table, best, axis=1) for table in (contenders, values))
    return ids, products


def _pile_maxima(queries: Array, candidates: Array, depth: int) -> Array:
    """A row for each query. The products are made a tile at a time, and never leave the cache."""
    maxima = np.empty((len(queries), -(-len(candidates) // depth)), np.float32)
    n_piles = max(1, _TILE_VALUES // (depth * len(queries)))
    tile = np.empty((n_piles * depth, len(queries)), np.float32)
    for first in range(0, maxima.shape[1], n_piles):
        some = candidates[first * depth : (first + n_piles) * depth]
        own = maxima[:, first : first + n_piles]
        np.matmul(some, queries.T, out=tile[: len(some)])
        tile[len(some) : own.shape[1] * depth] = -np.inf
        own[:] = tile.reshape(n_piles, depth, -1)[: own.shape[1]].max(axis=1).T
    return maxima


def nearest_of_other_words(queries: slice | Array, n: int, directions: Array, words: Array, counts: Array) -> Array:
    """For some senses, the `n` nearest frequent senses of other words, and -1 where there are fewer.

    Frequent senses make better descriptions, and keep the cost linear in the vocabulary.
    """
    candidates = np.sort(np.argsort(-counts, kind="stable")[:_FREQUENT])
    ids = candidates[nearest(directions[queries], directions[candidates], n + _SPARE)[0]]
    is_own = words[ids] == words[queries, None]
    order = np.argsort(is_own, axis=1, kind="stable")[:, :n]
    result = np.full((len(ids), n), -1, np.int32)
    result[:, : order.shape[1]] = np.take_along_axis(np.where(is_own, -1, ids), order, axis=1)
    return result

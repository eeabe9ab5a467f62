"""Comparing clusters and joining them by average linkage, for many runs of clusters at once.

A table of pairs has a row for each cluster, and in it a column for each cluster of the same run.
"""

import numpy as np

from wsd_spark.arrays import LANES, Array
from wsd_spark.kernels.jit import inline, kernel
from wsd_spark.kernels.simd import load, splat, total


@kernel
def fill_dots(vectors: Array, offsets: Array, pairs: Array) -> None:
    """The vectors are padded rows."""
    width = vectors.shape[1]
    for run in range(len(offsets) - 1):
        first = offsets[run]
        for a in range(first, offsets[run + 1]):
            for b in range(first, a + 1):
                products = splat(0)
                for start in range(0, width, LANES):
                    products += load(vectors, a * width + start) * load(vectors, b * width + start)
                pairs[a, b - first] = pairs[b, a - first] = total(products)


@inline
def _link(similarities: Array, shares: Array, leniency: float, threshold: float, groups: Array) -> None:
    while True:
        best, keep, drop = threshold, -1, -1
        for a in range(len(shares)):
            for b in range(a + 1, len(shares)):
                if shares[a] > 0 and shares[b] > 0:
                    score = similarities[a, b] - leniency * np.log(20 / (1 / shares[a] + 1 / shares[b]))
                    if score > best:
                        best, keep, drop = score, a, b
        if keep < 0:
            return
        weight = shares[drop] / (shares[keep] + shares[drop])
        for other in range(len(shares)):
            similarities[keep, other] += weight * (similarities[drop, other] - similarities[keep, other])
            similarities[other, keep] = similarities[keep, other]
            groups[other] = keep if groups[other] == drop else groups[other]
        shares[keep], shares[drop] = shares[keep] + shares[drop], 0


@kernel
def link(pairs: Array, shares: Array, offsets: Array, leniency: float, thresholds: Array, groups: Array) -> None:
    """In each run, join the two most alike groups while they are above its threshold. Pairs and shares are used up.

    Small groups count as more alike, by `leniency` for each factor e by which their harmonic mean share is under 10%.
    """
    for run in range(len(thresholds)):
        start, stop = offsets[run], offsets[run + 1]
        _link(pairs[start:stop], shares[start:stop], leniency, thresholds[run], groups[start:stop])

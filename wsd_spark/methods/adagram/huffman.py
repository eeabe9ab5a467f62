"""The Huffman tree of a vocabulary."""

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.kernels.tree import Paths, join_lightest


def huffman_paths(counts: Array) -> Paths:
    """Paths for two or more words in falling order of count. Node 0 is the root, and busier nodes come first."""
    n_words = len(counts)
    root = 2 * n_words - 2
    weights = np.concatenate([counts.astype(np.int64), np.zeros(n_words - 1, np.int64)])
    parents = np.full(root + 1, root)
    bits = np.zeros(root + 1, np.int64)
    join_lightest(weights, parents, bits)
    levels = []
    depths = np.zeros(n_words, np.int64)
    words = nodes = np.arange(n_words)
    while len(words):
        levels.append((words, 2 * (root - parents[nodes]) + bits[nodes]))
        depths[words] += 1
        climbing = parents[nodes] != root
        words = words[climbing]
        nodes = parents[nodes[climbing]]
    offsets = offsets_of(depths)
    steps = np.empty(offsets[-1], np.int32)
    for height, (words, level) in enumerate(levels):
        steps[offsets[words + 1] - 1 - height] = level
    return Paths(offsets, steps)

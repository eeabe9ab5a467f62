"""Seeded choices of tokens."""

import hashlib

import numpy as np

from wsd_spark.arrays import Array


def derive_seed(seed: int, *purpose: object) -> int:
    """An independent seed for a purpose, such as one replica's round."""
    digest = hashlib.blake2b(" ".join(map(str, (seed, *purpose))).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def keep_chances(counts: Array, sample: float) -> Array:
    """Each word's chance of surviving subsampling, by word2vec's formula. A `sample` of 0 keeps everything."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def choose(tokens: Array, chances: Array, seed: int, keep_boundaries: bool = False) -> Array:
    """The positions of a sample that takes each token with its word's chance."""
    from wsd_spark.kernels.sampling import sample_positions

    chosen = np.empty(len(tokens), np.int64)
    return chosen[: sample_positions(tokens, chances, keep_boundaries, seed, chosen)]


def noise_distribution(counts: Array) -> Array:
    """Each word's chance of being drawn as a negative sample."""
    weights = counts**0.75
    return weights / weights.sum()


def alias_table(chances: Array) -> tuple[Array, Array]:
    """The thresholds and aliases with which a kernel draws from a distribution."""
    from wsd_spark.kernels.sampling import build_alias_table

    thresholds = chances * len(chances)
    aliases = np.empty(len(thresholds), np.int32)
    build_alias_table(thresholds, aliases, np.empty_like(aliases))
    return thresholds.astype(np.float32), aliases

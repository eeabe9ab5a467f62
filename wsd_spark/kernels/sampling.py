"""Random numbers as a function of a seed and a position, so that a retried task draws the same ones."""

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.kernels.jit import inline, kernel


@inline
def random_bits(seed: int, position: int) -> np.uint64:
    """SplitMix64 (Steele et al. 2014)."""
    z = np.uint64(seed) + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def uniform(seed: int, position: int) -> float:
    """A number from 0 up to, but not including, 1."""
    return np.int64(random_bits(seed, position) >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


@inline
def below(limit: int, seed: int, position: int) -> int:
    return int(uniform(seed, position) * limit)


@kernel
def sample_positions(tokens: Array, chances: Array, keep_boundaries: bool, seed: int, chosen: Array) -> int:
    """Choose each token with its word's chance. Returns how many positions were written to `chosen`."""
    n_chosen = 0
    for position in range(len(tokens)):
        word = tokens[position]
        chosen[n_chosen] = position
        n_chosen += keep_boundaries if word < 0 else uniform(seed, position) < chances[word]
    return n_chosen


@kernel
def fill_uniform(matrix: Array, size: int, spread: float, seed: int) -> None:
    """Fill the first `size` columns with values between -spread and spread."""
    for index in range(len(matrix)):
        for column in range(size):
            matrix[index, column] = (2 * uniform(seed, index * size + column) - 1) * spread


@kernel
def build_alias_table(weights: Array, aliases: Array, stack: Array) -> None:
    """Turn weights of mean 1 into the thresholds of Walker's alias method, in place."""
    n_small, first_large = 0, len(weights)
    for index in range(len(weights)):
        aliases[index] = index
        if weights[index] < 1:
            stack[n_small] = index
            n_small += 1
        else:
            first_large -= 1
            stack[first_large] = index
    while n_small and first_large < len(weights):
        small, large = stack[n_small - 1], stack[first_large]
        aliases[small] = large
        weights[large] -= 1 - weights[small]
        if weights[large] < 1:
            stack[n_small - 1] = large
            first_large += 1
        else:
            n_small -= 1


@inline
def draw(thresholds: Array, aliases: Array, seed: int, position: int) -> int:
    point = uniform(seed, position) * len(thresholds)
    index = int(point)
    alias = aliases[index]
    return index if point - index < thresholds[index] else alias

"""Fit: how usual a context is for a sense. It reads only the context's words, and so is the same for every method."""

from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, frozen, owners, rarity, unit, zero_rows

FIT_SIZE = 48
FIT_DIGITS = 3  # more would only make files of tags larger
_WINDOW = 20
_USUAL_SPREAD, _SPREAD_WEIGHT = 0.17, 5  # a sense's spread counts this one as that of so many more occurrences
_NORMAL_SLOPE = 1.7  # with it, the logistic function is within 0.01 of the normal distribution's


class UsualContexts(NamedTuple):
    """A row for each sense."""

    directions: Array  # of the mean of its occurrences' topics
    levels: Array  # the mean and the standard deviation of their cosines with it


def fit_features(features: Array, counts: Array) -> Array:
    """The main components of each word's features, and last a row of zeros for all unknown words.

    Each keeps the square root of its length, so that a few topical words do not drown the others.
    """
    _, axes = np.linalg.eigh((features.T * (counts * rarity(counts)).astype(np.float32)) @ features)
    main = features @ axes[:, ::-1][:, :FIT_SIZE]
    result = zero_rows(len(features) + 1, FIT_SIZE)
    result[:-1, : main.shape[1]] = unit(main) * np.sqrt(np.linalg.norm(main, axis=1, keepdims=True))
    return result


def topics_at(features: Array, tokens: Array, positions: Array) -> Array:
    """For each position, the unit sum of its context words' features, with triangular weights."""
    from wsd_spark.kernels import fit, simd

    found = zero_rows(len(positions), FIT_SIZE)
    fit.fill_topics(frozen(tokens), frozen(positions), _kernel_topics(features), simd.rows(found))
    return found


def topic_at(features: Array, tokens: Array, position: int) -> Array:
    """The same for one, with no Numba."""
    topic = np.zeros(FIT_SIZE, np.float32)
    for side in tokens[:position][::-1], tokens[position + 1 :]:
        words = np.array(list(takewhile(BOUNDARY.__ne__, side[:_WINDOW].tolist())), np.int64)
        topic += ((1 - np.arange(len(words)) / _WINDOW) * (words != tokens[position])) @ features[words]
    return unit(topic)


def cosines_at(features: Array, tokens: Array, positions: Array, senses: Array, directions: Array) -> Array:
    from wsd_spark.kernels import fit, simd

    cosines = np.empty(len(positions), np.float32)
    usual = simd.rows(frozen(directions))
    fit.fill_cosines(frozen(tokens), frozen(positions), frozen(senses), _kernel_topics(features), usual, cosines)
    return cosines


def _kernel_topics(features: Array) -> Any:
    from wsd_spark.kernels import centroids, fit, simd

    return fit.Topics(simd.rows(frozen(features)), _WINDOW, centroids.no_context(_WINDOW))


def fits_of(cosines: Array, levels: Array) -> Array:
    """About the share of a sense's own occurrences that have a lower cosine."""
    chances = 0.5 + 0.5 * np.tanh(_NORMAL_SLOPE / 2 * (cosines - levels[..., 0]) / levels[..., 1])
    return np.round(chances, FIT_DIGITS)


def usual_contexts(topics: Array, offsets: Array, passages: Array) -> UsualContexts:
    """`offsets` says where each sense's topics start, and those of a passage are adjacent.

    Each is compared with the mean of those from other passages, as new text will be.
    """
    from wsd_spark.kernels import fit, simd

    sizes = np.diff(offsets)
    directions = zero_rows(len(sizes), FIT_SIZE)
    cosines = np.empty(len(topics), np.float32)
    fit.fill_usual(simd.rows(topics), offsets, passages, simd.rows(directions), cosines)
    senses = owners(offsets)
    means = np.bincount(senses, cosines, len(sizes)) / np.maximum(sizes, 1)
    squares = np.bincount(senses, (cosines - means[senses]) ** 2, len(sizes))
    spreads = np.sqrt((squares + _SPREAD_WEIGHT * _USUAL_SPREAD**2) / (sizes + _SPREAD_WEIGHT))
    return UsualContexts(directions, np.column_stack([means, spreads]))

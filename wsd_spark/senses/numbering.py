"""Keeping sense numbers from one build to the next."""

import numpy as np

from wsd_spark.arrays import Array

_MIN_OVERLAP = 0.4


def inherit_numbers(posteriors: Array, earlier: Array, numbers: Array, last_number: int) -> Array:
    """A number for each new sense, from how the old and new models tag the same occurrences.

    Pairs that share the most occurrences are matched first. A pair must share a good part of one of its two senses.
    Senses that are left get numbers after `last_number`.
    """
    shared = posteriors.T.astype(float) @ earlier
    shared[shared < _MIN_OVERLAP * np.minimum.outer(posteriors.sum(axis=0), earlier.sum(axis=0))] = 0
    inherited = np.zeros(len(shared), np.int32)
    while shared.any():
        new, old = np.unravel_index(shared.argmax(), shared.shape)
        inherited[new] = numbers[old]
        shared[new, :] = shared[:, old] = 0
    fresh = inherited == 0
    inherited[fresh] = last_number + 1 + np.arange(fresh.sum())
    return inherited

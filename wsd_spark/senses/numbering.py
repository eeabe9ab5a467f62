"""Keeping sense numbers from one build to the next."""

import numpy as np

from wsd_spark.arrays import Array

_MIN_OVERLAP = 0.4
_UNTYPICAL = 0.05


def inherit_numbers(posteriors: Array, earlier: Array, typical: Array, numbers: Array, last_number: int) -> Array:
    """A number for each new sense, from how the old and new models tag the same occurrences.

    A pair must share a good part of the occurrences of one of its two senses. Pairs that share the most are matched
    first, and occurrences that are `typical` of the old sense count most: an old model tags a new meaning too.
    Senses that are left get numbers after `last_number`.
    """
    least = _MIN_OVERLAP * np.minimum.outer(posteriors.sum(axis=0), earlier.sum(axis=0))
    shared = (posteriors.T @ (earlier * (_UNTYPICAL + typical))) * (posteriors.T @ earlier >= least)
    inherited = np.zeros(len(shared), np.int32)
    while shared.any():
        new, old = np.unravel_index(shared.argmax(), shared.shape)
        inherited[new] = numbers[old]
        shared[new, :] = shared[:, old] = 0
    fresh = inherited == 0
    inherited[fresh] = last_number + 1 + np.arange(fresh.sum())
    return inherited

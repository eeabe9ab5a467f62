"""A sample of occurrences with their context windows."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array


class Occurrences(NamedTuple):
    """One word's occurrences, in the order of the corpus."""

    word: int
    windows: Array
    """A row of word ids for each, with the target in the middle and boundaries from the paragraph's ends outwards."""
    documents: Array
    earlier: Array | None = None
    """The posteriors that a previous model gives them, if it knows the word."""


def windows_at(tokens: Array, positions: Array, reach: int) -> Array:
    from wsd_spark.kernels.steps import fill_windows

    windows = np.full((len(positions), 2 * reach + 1), BOUNDARY, np.int32)
    fill_windows(tokens, positions, windows)
    return windows

"""A sample of occurrences with their context windows."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array


class Occurrences(NamedTuple):
    """One word's occurrences, in the order of the corpus."""

    word: int
    windows: Array
    """A row of word ids for each, with the target in the middle and boundaries from the paragraph's ends outwards."""
    passages: Array  # occurrences with the same number here share a topic
    earlier: Array | None = None  # the posteriors that a previous model gives them, if it knows the word


def windows_at(tokens: Array, positions: Array, reach: int, lasts: Array | None = None) -> Array:
    """A row for each position. A target that goes on to one of `lasts` takes one place, like any other."""
    from wsd_spark.kernels.steps import fill_windows

    windows = np.full((len(positions), 2 * reach + 1), BOUNDARY, np.int32)
    fill_windows(tokens, positions, positions if lasts is None else lasts, windows)
    return windows


def as_stream(windows: Array) -> tuple[Array, Array]:
    """Rows of windows as one stream, and the positions of their targets. No rule may reach beyond a row."""
    n_windows, width = windows.shape
    return windows.reshape(-1), np.arange(n_windows) * width + width // 2
